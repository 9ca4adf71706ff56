"""A whole study: write a plugin, tune it, test it, and report.

    python examples/worked_study.py

The question: schell leads its highest card. Would a low lead do better?
"""

from criblab.reports import compare, figures, sweep


class LowLead:
    """Plays as schell, but leads its highest card up to `highest`, and a five only if it must."""

    def __init__(self, highest=4):
        self.highest = highest

    def discard(self, view):
        return view.ask("schell")

    def play(self, view):
        if view.pile:
            return view.ask("schell")
        safe = [card for card in view.legal if card.rank != 5] or view.legal
        low = [card for card in safe if card.rank <= self.highest]
        return max(low) if low else min(safe)


def main(games=10_000):
    # Try each setting on the same cards, and take the one that wins most.
    swept = sweep(LowLead, "schell", over="highest", values=[4, 9, 13], games=games, seed=1)
    print(swept)
    figures.sweep_win_rates(swept).savefig("settings.png", dpi=200)
    _, best = max(zip((ours.value for ours, _ in swept.win_rate), swept.values, strict=True))

    # The best of several is partly lucky, so the verdict comes from other cards.
    result = compare(LowLead(best), "schell", games=5 * games, split=False, seed=2)
    print(result)
    print("Wrote", result.report("worked_study.html"))


if __name__ == "__main__":
    main()
