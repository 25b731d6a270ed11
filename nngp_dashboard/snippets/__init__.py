"""Python that repeats a page's numbers with nothing but public names. One module for each page."""
