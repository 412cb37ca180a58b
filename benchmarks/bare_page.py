"""The least that a Streamlit page with a slider and a chart can do."""

import plotly.graph_objects as go
import streamlit as st

st.title("Bare")
height = st.slider("Height", 0, 1000, 50, key="height")
st.plotly_chart(go.Figure(go.Bar(x=["a", "b"], y=[height, 50])), key="chart")
