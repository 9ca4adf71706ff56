"""The game for a batch in lockstep: the deal, the views, asking a strategy, and records."""
