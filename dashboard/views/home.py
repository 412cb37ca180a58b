import streamlit as st

st.title("Evenhand")
