"""Arrays in, Plotly figures out: no statistics and no Streamlit."""
