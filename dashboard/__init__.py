"""The Streamlit dashboard. It asks and shows; `fairness_core` computes."""
