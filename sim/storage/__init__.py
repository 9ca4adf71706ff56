"""A run as data, and its format on disk."""
