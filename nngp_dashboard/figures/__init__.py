"""Arrays in, Plotly figures out: no statistics and no Streamlit. One module for each page."""
