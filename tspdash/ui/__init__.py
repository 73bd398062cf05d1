"""The Streamlit pages and their widgets."""
