"""Measurements of finite networks, and what the theory predicts for them."""
