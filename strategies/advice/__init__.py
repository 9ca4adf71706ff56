"""Advice on one decision, for `criblab discard` in `throws` and for `criblab peg` in `cards`."""
