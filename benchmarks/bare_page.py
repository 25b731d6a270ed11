"""The least that a Streamlit page can do: one slider and one line. `repaint.py` serves it."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

slope = st.slider("Slope", 0.0, 4.0, 1.0, 0.01)
x = np.linspace(-3, 3, 121)
st.plotly_chart(go.Figure(go.Scatter(x=x, y=np.tanh(slope * x))))
