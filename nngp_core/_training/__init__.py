"""Gradient descent: in closed form at infinite width, and step by step in real networks."""
