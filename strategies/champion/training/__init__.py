"""Learning `champion`'s model from self-play."""
