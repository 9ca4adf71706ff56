"""How `champion` plays with three or four at the table.

`values` forecasts the points that each side will make after a choice, and `race` prices each side's
points by what they do to one's chance of winning. `throwing` and `pegging` take the choice that is
worth most at those prices. A *position* is counted clockwise from the dealer, and *sides* from
one's own.
"""
