"""Cards, notation, rules, scoring and series, in plain Python."""
