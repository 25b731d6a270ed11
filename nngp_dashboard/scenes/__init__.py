"""Parameters in, figures and numbers out, by way of the core. One module for each page."""
