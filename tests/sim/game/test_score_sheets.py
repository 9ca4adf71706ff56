from pathlib import Path

import polars as pl
import pytest

from criblab.sim import PRESETS, InputError
from criblab.sim.game import score_sheets
from criblab.sim.game.score_sheets import read_sheet

# Each game's winner, first dealer and losing score.
GAMES = [("Ann", "Ann", 104), ("Pat", None, 90), ("Ann", "Pat", 91)]
CLEAN = "Date,Ann,Pat,First crib/2024-01-02,121,104,Ann/2024-01-03,90,121,/2024-01-04,121,91,Pat"


def read(text, rules="standard", encoding="utf-8"):
    Path("home.csv").write_text(text.replace("/", "\n") + "\n", encoding)
    return read_sheet("home.csv", PRESETS[rules])


def outline(sheet):
    names = dict(enumerate(sheet.names))
    return [(names[game.winner], names.get(game.dealer), game.lowest) for game in sheet.games]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t").replace("121,", "125,"),
        "Date;Winner;Loser's score;Dealt first/2.1.2024;Ann;104;Ann."
        "/3.1.2024;Pat;9.0E+01;/x;ann;91;PAT",
        "Ann High Hand,First Deal,Pat Score,Notes,Ann Score,Pat High Hand"
        "/24,Ann,104,Total luck,123,12/8,,121,,90,16/12,Pat,91,,121.0,20",
        "Crib 2024,,,/,,,/Game,Ann,Pat,First Dealer/1,121,104,A/2,90,121,?/,,,/3,121,91,P"
        "/4,,,Ann/Total,332,316,/Ann wins,2,,/Average,110.7,105.3,",
        "Ann,Pat,Dealer/121,104,Ann/90,121,/Ann,Pat,Dealer/On holiday,,/121,91,Pat/332,316,",
        "Ann,Pat,Dealer,,Ann total,Pat total/121,104,Ann,,121,104/90,121,,,211,225/121,91,Pat,,,",
        "Winner,Loser,Score,First box/Ann,Pat,121-104,Ann/Pat,Ann,90-121,/Ann,Pat,121-91,Pat",
        "Ann,Pat,Dealer,Ann points,Pat points/121,104,Ann,1,0/90,121,,0,2/121,91,Pat,1,0",
        "Ann,Pat,Ann dealt first?/121,104,Y/90,121,/121,91,N",
        "Ann first crib,Pat first crib,Score (Ann-Pat)/x,,121-104/,,90-121/,x,121-91",
        ",Score,,High hand,/Dealer,Ann,Pat,Ann,Pat/Ann,121,104,12,8/,90,121,16,9/Pat,121,91,8,20",
        "Timestamp,Who won?,What was the loser's score?,Who had the first crib?"
        "/9:01,Ann,104,Ann/9:40,Pat,90,/10:05,Ann,91,Pat",
        "Ann,Pat,Dealer,Game/121,104,Ann,1/90,121,,2/121,91,Pat,3/110.7,105.3,,Average",
        "Winner,Loser's score,Dealer/Ann.,104,Ann/Pat,90,/Ann,91,Pat",
        "Winner,Margin,Dealer/Ann,17,Ann/Pat,31,/Ann,30,Pat/Ann wins,,2",
        "Player 1,Player 2,Score 1,Score 2,Dealer"
        "/Ann,Pat,121,104,Ann/Pat,Ann,121,90,/Pat,Ann,91,121,Pat",
    ],
)
def test_every_shape_gives_the_same_games(text, here):
    sheet = read(text)
    assert outline(sheet) == GAMES
    assert [game.skunk for game in sheet.games] == [False, True, False]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_name_is_kept_as_written(encoding, here):
    assert read(CLEAN.replace("Pat", "José B."), encoding=encoding).names == ["Ann", "José B."]


@pytest.mark.parametrize("name", ["Peggy", "Victor", "Nan", "Lowell", "Ernest", "L", "Max"])
def test_a_name_may_look_like_another_word(name, here):
    games = [(name, name, 104), ("Pat", None, 90)]
    assert outline(read(f"{name},Pat,Dealer/121,104,{name}/90,121,")) == games
    assert outline(read(f"Winner,Loser's score,Dealer/{name},104,{name}/Pat,90,")) == games


def test_a_frame_is_read_as_its_file(here):
    from_file, frame = read(CLEAN), pl.read_csv("home.csv", try_parse_dates=True)
    for given in frame, frame.lazy(), frame.to_dict(), frame.cast({"Ann": float}):
        assert read_sheet(given, PRESETS["standard"]) == from_file
    with pytest.raises(InputError, match="Row 2: Ann has 90 and Pat has 0, so nobody"):
        read_sheet({"Ann": [121, 90], "Pat": [0, 0]}, PRESETS["standard"])


def test_a_one_under_the_winner(here):
    sheet = read("Date,Ann,Pat,Sam,Lee,Notes/1 May,1,,,,/2 May,0,0,1,,wet/3 May,,x,,,/Sum,1,1,1,,")
    assert sheet.names == ["Ann", "Pat", "Sam", "Lee"]
    assert [game.winner for game in sheet.games] == [0, 2, 1]
    assert {game[:1] + game[2:] for game in sheet.games} == {((0, 1, 2, 3), None, None, None)}


def test_a_blank_score_among_more_than_two_is_a_player_who_sat_out(here):
    games = read("Ann,Pat,Sam/121,100,/88,110,121").games
    assert [(game.players, game.lowest) for game in games] == [((0, 1), 100), ((0, 1, 2), 88)]


def test_games_to_61(here):
    sheet = read("Ann,Pat/61,50/30,63/61,31")
    assert sheet.rules == PRESETS["short"] and "played to 61" in sheet.notes[0]
    assert [game.skunk for game in sheet.games] == [False, True, False]


def test_what_is_left_unread_is_noted(here):
    notes = read("Ann,Pat,Beers/121,100,2/,,1/99,121,3").notes
    assert notes == [
        "No game was read from line 3.",
        "These columns were not read: 'Beers'.",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ann,Pat/121,104/121,121", "line 3: Ann has 121 and Pat has 121, but only one can win"),
        ("Ann,Pat/121,104/110,104", "line 3: .* nobody reached 121"),
        ("Ann,Pat/121,104/1210,104", "line 3: '1210', under 'Ann', is not a score from 0 to 149"),
        ("Ann,Pat/121,104/121,-4", "line 3: '-4'"),
        ("Ann,Pat/121,104/121,1O4", "line 3: '1O4'"),
        ("Ann,Pat,Dealer/121,104,Sam", "line 2: 'Sam', under 'Dealer', is not one of the players"),
        ("Ann,Pat,Winner/121,104,Pat", "line 2: Pat is down as the winner, but Ann has 121"),
        (
            "Winner,Loser's score/Ann,99/Pat,121",
            "line 3: Pat is down as the winner, but Ann has 121",
        ),
        ("Winner,Loser's score/Ann,99/,100", "line 3: .* no name under 'Winner'"),
        ("Winner,Loser/Ann,Pat/Ann,ann", "line 3: Ann cannot be both"),
        ("Ann,Pat/1,/,1/1,/1,1", "line 5: .* only one can win"),
        ("Ann,Pat/1,/,1/1,1", "line 4: .* only one can win"),
        ("Ann,Pat,Sam/1,,/,1,/,,one", "line 4: 'one', under 'Sam', is not 1 for a win"),
        ("Ann,Pat/121*,104/99,121*", r"line 2: '121\*', under 'Ann'"),
        ("Ann,Pat/1,0/2,0/2,1/2,2/3,2", "line 2: .* nobody reached 121"),
        ("Winner,Margin/Ann,17/Pat,0", "line 3: A game to 121 cannot be won by 0"),
        ("Ann,Pat,Who/121,104,Ann", "line 1: .* 'Who' could say .* 'First dealer'"),
        ("Ann,Pat,Ann/121,104,112", "Two columns could be Ann's"),
        ("Ann,Pat,First/121,104,Ann", "line 1: .* 'First' could say .* 'First dealer'"),
        ("Ann,Pat,Dealer,First crib/121,104,Ann,Pat", "'Dealer' and 'First crib' could each"),
        ("Winner,Score/Ann,104/Pat,99", "line 1: .* whose score .* 'Loser's score'"),
        ("Winner,Loser's score/Ann,99/Pat,99/Anne,99", "Ann, Pat, Anne, .* misspelt"),
        ("Winner,Loser's score/Ann,50/Pat,41/Ann,60", "If the games were to 61"),
        ("121,104/99,121", "No headings .* 'Ann score'"),
        ("Date,Ann,Pat", "No headings and results"),
        ("PK\3\4", "Save its sheet as CSV"),
    ],
)
def test_what_is_impossible_or_ambiguous_gets_the_cause(text, cause, here):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_the_limits(here, monkeypatch):
    monkeypatch.setattr(score_sheets, "MOST_SHEET_ROWS", 2)
    with pytest.raises(InputError, match="2 rows at most"):
        read(CLEAN)
    monkeypatch.setattr(score_sheets, "MOST_SHEET_BYTES", 10)
    with pytest.raises(InputError, match="limit of 10 bytes"):
        read(CLEAN)
