"""Tuning by log evidence, and what the estimators share."""
