"""The report document."""
