"""What each page says and offers: text, controls and presets. One module for each page."""
