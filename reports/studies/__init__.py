"""Studies: several matches, played and read together to answer one question."""
