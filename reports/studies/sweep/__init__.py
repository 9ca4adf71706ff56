"""A sweep: a match at each value of one rule or parameter."""
