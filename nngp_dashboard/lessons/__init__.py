"""What each page says and offers: text, controls, presets, snippet. One module for each page."""
