"""Measures of one's own, which are part of a match's result."""
