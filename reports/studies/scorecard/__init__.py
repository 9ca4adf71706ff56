"""A club's scorecard: what a card of games adds up to, and what a record shows."""
