import pytest

from criblab.reports import match
from criblab.sim import Player, Rules, Series


def told(first="schell", **options):
    found = match(first, "greedy", games=4, seed=1, workers=1, **options).to_json()
    return " ".join([*found["findings"], *found["notes"]])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"first_deal": "fixed"}, "With schell always dealing first,"),
        ({"first_deal": "fixed", "start": "100-91*"}, "With schell always the pone on 100,"),
        ({"first_deal": "fixed", "series": Series(best_of=3)}, "in a series' first game,"),
        ({"starter": "JH"}, "The first starter was always JH."),
        ({"rules": Rules(muggins=True)}, "muggins changes nothing"),
        ({"first": Player("schell", notice=0.5)}, "noticing changes nothing"),
        ({"rules": Rules(double_skunk=200)}, "is won by 200, so there is no double skunk"),
        (
            {"rules": "partners", "start": "1-2*", "hands": ["5H", "6H", "7H", "8H"]},
            "on 1 with 5H and 7H wins",
        ),
    ],
)
def test_the_words_say_how_the_games_were_set_up(options, words):
    assert words in told(**options)
    assert words not in told()
