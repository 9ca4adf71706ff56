"""How many games to put in a chunk, by how long the chunks so far have taken."""

from collections.abc import Sequence

from ..engine.entrants import Entrant
from .chunks import full_batch

# Short chunks keep progress, Ctrl-C and checkpoints prompt, however slow a plugin is.
CHUNK_SECONDS = 0.3
GROWTH = 32  # at most, from one chunk to the next


class ChunkSizer:
    """Sizes chunks by each player's timings. No result depends on the sizes."""

    def __init__(self) -> None:
        self._sizes: dict[Entrant, int] = {}
        self._quickest: dict[Entrant, float] = {}
        self.models: dict[Entrant, Entrant] = {}  # A player here is timed as another.

    def size(self, players: Sequence[Entrant]) -> int:
        players = [self.models.get(one, one) for one in players]
        return min(self._sizes.get(one, 1024 if one.built_in else 4) for one in players)

    def record(self, players: Sequence[Entrant], games: int, seconds: float, last: bool) -> None:
        """The `last` chunk of a job may be cut short, which is no reason for smaller ones."""
        players, seconds = [self.models.get(one, one) for one in players], max(seconds, 1e-6)
        for one in players:
            self._quickest[one] = min(self._quickest.get(one, seconds), seconds)
        # The quickest chunk bounds the fixed cost of a batch. Until batches are full, a chunk may
        # last several times that long, so that it does not shrink until it is all overhead.
        overhead = max(self._quickest[one] for one in players)
        longer, batch = min(16 * overhead, 2 * overhead + 2), full_batch(players)
        size = max(games * CHUNK_SECONDS / seconds, min(games * longer / seconds, batch), 1)
        size = int(min(size, GROWTH * games))
        size = size // batch * batch or size
        for one in players:
            if not last or size > self._sizes.get(one, 0):
                self._sizes[one] = size
