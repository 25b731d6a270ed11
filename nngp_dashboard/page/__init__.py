"""What a page is made of: controls, settings, a lesson, and scenes."""
