"""What several pages show: scenes, data sets, and lines of Python."""
