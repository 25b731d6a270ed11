"""Play a page: from an address to its controls, scenes and folds, as plain data."""
