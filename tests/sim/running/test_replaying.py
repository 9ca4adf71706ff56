import pytest

from criblab.sim import PRESETS, InputError, narrate, replay


@pytest.mark.parametrize("preset", ["short", "pub", "three", "four", "partners"])
def test_a_game_is_not_told_under_other_rules(preset):
    players, flush = ["schell"] * PRESETS[preset].players, "2H 4H 6H 8H QH"
    fixed = {"start": "0-0*", "hands": f"{flush} KH"} if preset == "pub" else {}
    [record] = replay(players, 0, seed=1, rules=preset, **fixed)
    assert "Won by" in narrate(record, preset)
    with pytest.raises(InputError, match="rules were not standard"):
        narrate(record)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run --rules standard", "leave out rules"),
        ("schell --seed 1", "schell is not a stored run"),
        ("schell greedy --seed 1 --part final", "only go with a stored run"),
    ],
)
def test_replay_ignores_no_option(arguments, cause, criblab):
    criblab("match", "schell", "greedy", "-n", 2, "--rules", "pub", "--out", "run", "--workers", 1)
    ran = criblab("replay", *arguments.split())
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err
