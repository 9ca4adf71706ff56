"""Solving `expert`'s tables, and measuring how far they are from perfect play."""
