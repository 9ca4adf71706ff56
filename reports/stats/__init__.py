"""Statistical methods, as pure functions of tallies."""
