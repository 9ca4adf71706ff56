"""What the end of a deal is worth, by which every choice is priced."""

import numpy as np

from ..sim.game.rules import Rules


def value_after(board: np.ndarray, scores: np.ndarray, rules: Rules) -> np.ndarray:
    """The dealer's chance of winning once its deal has ended at `scores[side, ...]`.

    `board[dealer's need, pone's need]` is the dealer's chance before a deal.
    """
    dealer, pone = rules.target - scores
    return np.where(dealer == 0, 1.0, np.where(pone == 0, 0.0, 1 - board[pone, dealer]))
