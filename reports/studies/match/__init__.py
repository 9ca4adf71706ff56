"""A match: who wins, and how."""
