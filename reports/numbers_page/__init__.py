"""Cribbage by the numbers: a page of the manual, made from runs of the built-in players."""
