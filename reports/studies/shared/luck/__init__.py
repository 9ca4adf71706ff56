"""Luck adjustment: control variates whose mean is exactly zero, for any study that plays matches.

`references` chooses who rehearses each player. `reordering` and `board` are the two kinds of
control, and each proves its zero mean. An experiment counts them, and takes them out.
"""
