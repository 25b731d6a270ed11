"""Activation functions and their moments under a Gaussian."""
