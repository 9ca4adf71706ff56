"""Club play, as the American Cribbage Congress has it."""

from ....sim.game.series import SCALES

SCALE = SCALES["acc"]
WIN, SKUNK, _ = SCALE

# A Grass Roots night, and the game points that earn rating points on one.
NIGHT, RATED = 9, 12
# The longest qualifying round, and a field of a usual size.
QUALIFIER, USUAL_FIELD = 22, 100


def places(field: int) -> int:
    """How many go on: the top quarter, rounded up."""
    return -(-field // 4)
