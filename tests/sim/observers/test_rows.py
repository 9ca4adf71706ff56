import pytest
import referee

from criblab.reports import match, open_run
from criblab.sim import PRESETS, InputError, Player, Series, replay
from criblab.sim.observers.rows import ROLE_COLUMNS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "series", "overlook"),
    [("standard", None, 0), ("three", None, 0.2), ("partners", Series(best_of=3), 0)],
)
def test_kept_rows_say_what_the_records_say(preset, series, overlook, here):
    rules = PRESETS[preset].replace(muggins=bool(overlook))
    names = ["schell", "random", "folk", "greedy"][: rules.players]
    players = [Player(name, overlook=overlook) for name in names]
    result = match(
        *players, games=120, seed=1, rules=rules, series=series, out="run", keep="games,deals"
    )
    games = result.rows("games").collect().to_dicts()
    deals = iter(open_run("run").rows("deals").collect().to_dicts())
    for game, record in zip(games, replay("run", range(120)), strict=True):
        phase, pegged = referee.rescore(record, rules)
        assert (game["game"], game.get("leg"), game["won_in"]) == (
            record["game"],
            record.get("leg"),
            phase,
        )
        assert record["players"][record["winner"]] in game["winner"]
        first = record["deals"][0]["dealer"]
        assert game["dealer_score"] == record["deals"][-1]["scores"][first % rules.sides]
        assert game["deals"] == len(record["deals"])
        scores = record["start"]
        for number, deal in enumerate(record["deals"]):
            row = next(deals)
            seats = {
                role: (deal["dealer"] + k) % len(names)
                for k, role in enumerate(ROLE_COLUMNS[: len(names)])
            }
            assert (row["game"], row["deal"], row["starter"]) == (
                game["game"],
                number,
                deal["starter"],
            )
            played = [
                [seats[r], card]
                for r, card in zip(row["played_by"], row["plays"], strict=True)
                if card
            ]
            assert played == deal["plays"]
            for role, seat in seats.items():
                side = seat % rules.sides
                own = [(p, n, m) for d, s, p, n, m in pegged if (d, s) == (number, seat)]
                shown = {p: n for p, n, m in own if m is not None}
                assert (row[role], row[f"{role}_dealt"]) == (
                    record["players"][seat],
                    deal["hands"][seat],
                )
                assert row[f"{role}_throw"] == deal["discards"][seat]
                assert (row[f"{role}_start"], row[f"{role}_end"]) == (
                    scores[side],
                    deal["scores"][side],
                )
                assert row[f"{role}_hand"] == shown.get("hand")
                assert (row[f"{role}_pegging"] or 0) == sum(
                    n for p, n, m in own if p == "pegging" and m is not None
                )
                assert row.get(f"{role}_muggins", 0) == sum(n for _, n, m in own if m is None)
                assert role != "dealer" or (row["crib"], row["heels"]) == (
                    shown.get("crib"),
                    shown.get("heels", 0),
                )
            scores = deal["scores"]
    assert next(deals, None) is None


def test_rows_need_a_folder_and_to_have_been_kept(here):
    with pytest.raises(InputError, match="--out"):
        match("schell", "folk", games=2, keep="games")
    with pytest.raises(InputError, match="games, deals or decisions"):
        match("schell", "folk", games=2, keep="hands", out="run")
    with pytest.raises(InputError, match="--keep deals"):
        match("schell", "folk", games=2, keep="games", out="run").rows("deals")
