"""The linear algebra that conditions a Gaussian process."""
