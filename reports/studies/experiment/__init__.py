"""The experiment under every study that plays matches.

An experiment is a set of cells, each some players, rules and a starting point, played on the same
cards. `options` says what can be asked of any, `playing` plays them, `cells` estimates a cell's
rate and the difference of two, and `result` is what their results share.
"""
