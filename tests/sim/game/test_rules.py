import pytest

from criblab.sim import PRESETS, InputError, Rules, Series, load_rules, rules_toml
from criblab.sim.game.rule_files import LARGEST_FILE, parse_settings

HOUSE = 'target = 91\ndouble_skunk = 0  # none\nflush = "pub"\nmuggins = true\n'
WANTED = Rules(target=91, double_skunk=0, flush="pub", muggins=True)


@pytest.mark.parametrize("name", PRESETS)
def test_a_printed_preset_reads_back(name, here):
    (here / "house.toml").write_text(rules_toml(name))
    assert load_rules("house.toml") == PRESETS[name] == load_rules(name.upper())


@pytest.mark.parametrize(
    "saved",
    [
        HOUSE.encode("utf-8-sig"),
        HOUSE.encode("utf-16"),
        HOUSE.encode("utf-16-le"),
        HOUSE.encode("utf-16-be"),
        HOUSE.replace("\n", "\r\n").encode(),
        HOUSE.replace("\n", "\r").encode(),
        HOUSE.replace("\n", "\u2028").encode(),
        HOUSE.replace("\n", "\n\f\n").encode(),
        HOUSE.upper().encode(),
        HOUSE.replace("_", "-").encode(),
        HOUSE.replace("_", " ").encode(),
        HOUSE.replace("91", '"91"').encode(),
        HOUSE.replace('"pub"', "“pub”").encode("cp1252"),
        HOUSE.replace('"pub"', "pub").replace("true", "Yes").encode(),
        f"[rules]\n{HOUSE}".encode(),
        b'preset = "short"\ntarget = 91\nflush = "pub"\nmuggins = true',
    ],
)
def test_files_as_editors_save_them(saved, here):
    (here / "house.toml").write_bytes(saved)
    assert load_rules("house.toml") == WANTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("targte = 61", "Did you mean 'target'"),
        ("target = 61\nTarget = 91", "set twice"),
        ("target = 1001", "from 1 to 1,000"),
        ("target = 60.5", "whole number"),
        ("target = true", "whole number"),
        ("target = ", "Cannot read line 1, 'target ='"),
        ("heels = 1\ntarget: 61\n", "Cannot read line 2, 'target: 61'"),
        ("target = 61\ntarget = 91\n", "line 2, 'target = 91': write each rule once"),
        ("partners = true", "needs players = 4"),
        ("skunk = 61\ndouble_skunk = 31", "must be wider"),
        ("skunk = 0\ndouble_skunk = 61", "without a 'skunk'"),
        ("head_start = 121", "below the 'target'"),
        ("flush = 3", "standard, pub or none"),
        ("", "sets no rules"),
        ("#" * (LARGEST_FILE + 1), "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_one_line_with_its_cause(text, cause, here):
    (here / "house.toml").write_text(text)
    with pytest.raises(InputError, match=cause) as caught:
        load_rules("house.toml")
    assert "house.toml" in str(caught.value)
    assert "\n" not in str(caught.value)


def test_single_rules():
    changes = parse_settings(["Target=91", "double-skunk=none", "flush=PUB", "muggins=on"])
    assert load_rules("standard", **changes) == WANTED
    assert load_rules(skunk="off") == Rules(skunk=0, double_skunk=0)
    assert str(Rules(players=3, target=61)) == "three with target=61"
    with pytest.raises(InputError, match="Did you mean 'partners'"):
        load_rules("partner")
    with pytest.raises(InputError, match="Unknown rules preset ''"):
        load_rules("")


def test_skunk_lines():
    assert (Rules().skunk_line, Rules().double_skunk_line) == (90, 60)
    assert (PRESETS["short"].skunk_line, PRESETS["short"].double_skunk_line) == (30, -1)


@pytest.mark.parametrize(
    "bad",
    [
        {},
        {"best_of": 4},
        {"best_of": 3, "first_to": 3},
        {"first_to": 202},
        {"first_to": 3, "scale": "0/1/2"},
    ],
)
def test_bad_series(bad):
    with pytest.raises(InputError):
        Series(**bad)
