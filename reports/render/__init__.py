"""Showing a result: the page, the terminal, and the style of figures."""
