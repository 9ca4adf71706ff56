import json
import re
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from criblab.sim import PRESETS, InputError, Player, Rules, read_games, replay, transcript
from criblab.sim.game.transcripts import reading

SAMPLE = Path(__file__).parents[4] / "examples/club_game.txt"
DEAL = "4 4 7 9 (K Q) / 7 J 5 8 (A 2) cut 3"
PLAY = "4 7 4 J 5 7 8 9"


@cache
def records(rules="standard", games=12):
    return replay(["random"] * PRESETS[rules].players, range(games), seed=1, rules=rules)


def one(*lines, **options):
    [game] = read_games("\n".join(["North v South", *lines, ""]), **options)
    return game


def outline(game):
    return [
        (deal.dealer, deal.scores, [(seat, card.rank) for seat, card in deal.plays], deal.after)
        for deal in game.deals
    ]


@pytest.mark.slow
@pytest.mark.parametrize("rules", PRESETS)
def test_a_game_comes_back_from_either_form(rules):
    games = read_games(records(rules), rules=rules)
    assert read_games([transcript(record, rules) for record in records(rules)]) == games
    for record, game in zip(records(rules), games, strict=True):
        assert (game.winner, game.miscounts) == (record["winner"], ())
        for written, deal in zip(record["deals"], game.deals, strict=True):
            assert list(deal.counted) == written["scores"]
            assert [[seat, str(card)] for seat, card in deal.plays] == written["plays"]
            for kept, thrown, hand in zip(deal.kept, deal.thrown, written["hands"], strict=True):
                assert list(map(str, sorted(kept + thrown))) == hand


@pytest.mark.parametrize("rules", PRESETS)
def test_the_cards_alone_give_every_score(rules):
    for record in records(rules):
        text = re.sub(r" \(\d+-\d+\)| +show.*|\nfinal.*", "", transcript(record, rules))
        first, found, rest = text.partition(" cut ")
        [game] = read_games(first + found + re.sub(r"(?m)^[\d*-]+  ", "", rest))
        assert [list(deal.after) for deal in game.deals] == [d["scores"] for d in record["deals"]]


def test_a_changed_order_of_play_comes_back():
    rules = Rules(leads="dealer", shows_first="dealer", heels=0, target=45, head_start=3)
    for record in replay(["random"] * 2, range(6), seed=1, rules=rules):
        [game] = read_games(transcript(record, rules))
        assert (game.rules, game.winner, game.miscounts) == (rules, record["winner"], ())


@pytest.mark.slow
@pytest.mark.parametrize(
    "left_out", [r"(?<=[2-9ATJQK])[CDHS]\b", r"/.*\)", r"\(\w\w \w\w\)(?=  cut)"]
)
def test_suits_or_the_opponents_cards_may_be_left_out(left_out):
    for record in records(games=40):
        text = re.sub(r" +show.*", "", transcript(record))
        [full], [game] = read_games(text), read_games(re.sub(left_out, "", text))
        assert (outline(game), game.miscounts) == (outline(full), ())


def test_records_a_line_each_or_in_a_list(here):
    some, games = records()[:3], read_games(records()[:3])
    lines = "".join(json.dumps(record) + "\r\n" for record in some)
    for text, encoding in (lines, "utf-16"), (json.dumps(some, indent=2), "utf-8-sig"):
        (here / "games.json").write_bytes(text.encode(encoding))
        assert read_games("games.json") == games
    assert read_games(f"```json\n# saved\n{lines.replace(': 1,', ': 1.0,')}```\n") == games
    assert read_games(records("short"))[0].rules == PRESETS["short"]


@pytest.mark.parametrize(
    "name", ["a.py:B(c=0.3)", "a v b", "x: y", 'say "go" # 1', "vs", "é #2", "> a", "- a"]
)
def test_any_name_comes_back(name):
    record = records()[0] | {"players": [name, "other"]}
    untitled = {key: value for key, value in record.items() if key != "game"}
    assert read_games(transcript(record))[0].players == (name, "other")
    assert read_games(transcript(untitled))[0].players == (name, "other")


@pytest.mark.parametrize(
    "lines",
    [
        ["0-0* 4-4-7-9 (K-Q), cut 3: 4 7 4 (15-2) J 5 (30-1) 7 8 (15-2) 9 (24-4)", "10-16"],
        [
            "Deal 1: at 0 – 0*, keep 4479 toss KQ | ? starter: 3",
            "play 474J5 go",
            "789 (last card)",
            "10*-16",
        ],
        ["0-0*", "4 4 7 9 Q K (Q K) / 5 7 8 J crib A 2 Q K cut 3  # a comment", "4 7 4 x 5 7 8 9"],
        ["1. 0-0* 4 4 7 9 (K Q) cut 3", f"{PLAY} show 4 6 7"],
        ["0-0* / 7 J 5 8 (1 2) cut 3", PLAY, "score 10-16"],
        ["0:0* 4 4 7 9 (K Q) cut 3", "4 7 4 15-2 J 5 7 8 15-2 9", "10:16"],
        ["0/0* 4 4 7 9 (K Q) cut 3", "4 7", "4 J", "5, 7", "8 9", "10, 16"],
        ["0 to 0*", "4 4 7 9 (K Q) cut 3", PLAY, "10 16"],
        ["> - 0 0* 4 4 7 9 (K Q) cut 3", f"\N{BULLET} {PLAY}", "- final 10 to 16"],
    ],
)
def test_ways_to_write_a_deal(lines):
    game = one(*lines)
    assert outline(game) == outline(one(f"0-0* {DEAL}", PLAY, "10-16"))
    assert game.miscounts == ()


def test_a_low_score_after_a_whole_play_is_not_taken_for_cards():
    game = one("0-0* 2 4 6 K (9 Q) cut Q", "K 8 6 2 4 Q 2 7", "4-9")
    assert game.deals[0].after == (4, 9)


@pytest.mark.parametrize("heading", ["Wednesday night", "2026-03-12", "12/3/26", "12-03-2026"])
def test_a_heading_may_stand_before_any_game(heading):
    game = f"{heading}\nNorth v South\n118-117* {DEAL}: {PLAY}\nfinal 121-120\n"
    assert [each.winner for each in read_games(game * 2)] == [0, 0]
    with pytest.raises(InputError, match="Line 4"):
        one(f"0-0* {DEAL}: {PLAY}", "10-16", heading)


@pytest.mark.parametrize(
    ("after", "counted"),
    [
        ("54-58", None),
        ("40-70", "at least 54-70"),
        ("53-50", "at least 54-56"),
        # North's hand is 4, or 9 with a flush, and no card pegs over 14.
        ("115-58", None),
        ("116-58", "at most 115-58"),
        ("116-50", "115-56 at the nearest"),
    ],
)
def test_without_the_play_a_score_must_still_fit_the_hands(after, counted):
    game = one("50-50* 4 4 7 9 (K Q) / 7 J 5 8 cut 3", after)
    said = f"Line 3: The score is written as {after}, but the cards make it {counted}."
    assert game.miscounts == ((said,) if counted else ())


def test_without_the_play_a_win_may_come_before_the_hands_are_shown():
    assert one("110-50* 4 4 7 9 (K Q) / 7 J 5 8 cut 3", "121-50").miscounts == ()


@pytest.mark.parametrize("gap", ["\N{NO-BREAK SPACE}", "  ", "\t"])
@pytest.mark.parametrize("after", [": ", "\n"])
def test_any_space_in_a_title_is_a_space(gap, after):
    """A game is chosen by the number in its title."""
    [game] = read_games(f"Game{gap}3{after}North v South\n118-117* {DEAL}: {PLAY}\n")
    assert game.title == "Game 3"


def test_a_season():
    end = f"118-117* {DEAL}: {PLAY}"
    lines = ["Winter league", end, "Game 2", "north v West", end, "121-120", end]
    games = read_games("\n".join([*lines, "West vs. NORTH", end]))
    assert [(game.title, *game.players, game.winner) for game in games] == [
        ("", "Me", "Opponent", 0),
        ("Game 2", "north", "West", 0),
        ("", "north", "West", 0),
        ("", "West", "north", 0),
    ]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["0-0* 4H 4H 7C 9C cut 2C"], "Line 2: The card 4H is repeated"),
        (["0-0* 4H 4D 7C 9C cut 2C", "4H 2C"], "Line 3: The card 2C is repeated"),
        (["0-0* 4 4 4 9 (4 K) cut 4"], "Line 2: There are 5 cards of rank 4"),
        ([f"0-0* {DEAL}", "J 4"], "Line 3: Card 1, the J: It is the turn of North"),
        ([f"0-0* {DEAL}", "4 7 4 8 9"], "Line 3: Card 5.* count to 32, and North .* the 7"),
        ([f"0-0* {DEAL}", "4 7 4 7"], "Line 3: Card 4, the 7: .* South, .* J 5 8 left"),
        ([f"0-0* {DEAL}", "4 7 4 J 5 7 (37)"], "Line 3: Card 6.* count to 37, past 31"),
        ([f"0-0* {DEAL}", "4 6"], "Line 3: Card 2, the 6: .* holds no such card"),
        ([f"0-0* {DEAL}", "9 7 9"], "Line 3: Card 3, the 9: .* has 4 4 7 left"),
        (["0-0* K Q J 9 cut 2", "K 5 Q 9 J A"], "Line 3: Card 6.* had to be played at 25"),
        (["0-0* K Q 4 9 cut 2", "x"], "Line 3: .* more than one card of North's"),
        ([f"0-0* {DEAL}", f"{PLAY} 2"], "Line 3: A play has 8 cards at most"),
        ([f"0-0* {DEAL}: {PLAY}", f"10-16* {DEAL}"], "Line 3: It is North's turn to deal"),
        ([f"120-0* {DEAL}: 4 7 4", DEAL], "Line 3: The game was over"),
        ([f"0-0 {DEAL}"], "Line 2: .* star on the dealer"),
        (["0-0* 4 4 7 9 K Q cut 2"], "Line 2: North keeps 4 cards, not 6"),
        (["0-0* 4 4 7 9 (K Q)"], "Line 2: A deal needs its starter"),
        (["0-0* 4 4 7 9 (K Q) cut 2", PLAY, DEAL], "Line 2: .* not known, so write the score"),
        ([f"0-0* {DEAL} crib A 2 3 K"], "Line 2: The Q was thrown, but is not in the crib"),
        ([f"0-0* {DEAL}", "121-125"], "Line 3: Only one side can reach 121"),
        (["rules: three", f"0-0*-0 {DEAL}"], "Line 3: The rules .* are for 3 players"),
        (["rules: house.toml"], "Line 2: Unknown rules preset"),
        ([], "Line 1: This game has no deals"),
    ],
)
def test_an_impossible_transcript_gets_the_line_and_the_cause(lines, cause):
    with pytest.raises(InputError, match=cause):
        one(*lines)


@pytest.mark.parametrize(
    ("lines", "miscount", "after"),
    [
        ([PLAY, "12-16"], "Line 4: The score is written as 12-16, but .* make it 10-16.", (12, 16)),
        (["4 7 4 (15-3) J 5 7 8 9"], "Line 3: North's 4 for 15 scores 2, not the 3", (11, 16)),
        (["4 7 4 (16) J 5 7 8 9"], "Line 3: The 4 makes the count 15, not the 16", (10, 16)),
        ([f"{PLAY} show 2 6 7"], "Line 3: North's hand scores 4, not the 2", (8, 16)),
    ],
)
def test_a_miscount_is_reported_and_stands(lines, miscount, after):
    game = one(f"0-0* {DEAL}", *lines)
    [found] = game.miscounts
    assert re.match(miscount, found)
    assert (game.deals[0].counted, game.deals[0].after) == ((10, 16), after)


def test_without_suits_a_flush_or_nobs_is_no_miscount():
    deal = "0-0* 4 6 7 9 (K Q) / 7 J 5 8 (A 2) cut 3: 4 7 6 J 7 5 9 8"
    north, south = one(deal).deals[0].after
    assert one(deal, f"score {north + 4}-{south + 1}").miscounts == ()
    assert one(deal, f"score {north + 1}-{south}").miscounts


def test_overlooked_points_are_miscounts():
    players, rules = [Player("random", overlook=0.2), "schell"], Rules(muggins=True)
    for record in replay(players, range(6), seed=1, rules=rules):
        [game] = read_games(record, rules=rules)
        missed = sum(what == "missed" for d in record["deals"] for _, what, _ in d["pegged"])
        assert sum("not the" in one for one in game.miscounts) == missed
        assert game.winner == record["winner"]


def test_an_impossible_record_gets_the_line_and_the_cause(here):
    def spoilt(change):
        record = json.loads(json.dumps(records()[1]))
        change(record["deals"][2])
        Path("bad.json").write_text(f"{json.dumps(records()[0])}\n{json.dumps(record)}\n")
        with pytest.raises(InputError, match=r"bad.json, line 2, game 1, deal 3: ") as error:
            read_games("bad.json")
        return str(error.value)

    assert "repeated" in spoilt(lambda deal: deal.update(starter=deal["hands"][0][0]))
    assert "the turn of" in spoilt(lambda deal: deal["plays"].insert(0, deal["plays"].pop(1)))
    assert "turn to deal" in spoilt(lambda deal: deal.update(dealer=1 - deal["dealer"]))
    assert "not 'pegs'" in spoilt(lambda deal: deal["pegged"].append([0, "pegs", 1]))
    assert "not 7" in spoilt(lambda deal: deal["pegged"].append([7, "missed", 1]))
    assert "'starter'" in spoilt(lambda deal: deal.pop("starter"))


def test_the_limits_come_before_any_checking(here, monkeypatch):
    with Path("big.txt").open("wb") as file:
        file.truncate(reading.MOST_RECORD_BYTES + 1)
    with pytest.raises(InputError, match="limit of 30,000,000 bytes"):
        read_games("big.txt")
    monkeypatch.setattr(reading, "MOST_RECORDED_DEALS", 2)
    with pytest.raises(InputError, match="limit of 2 deals"):
        one(*["0-0* 4H 4H 4H 4H cut 4H"] * 3)


def test_the_sample():
    [game] = read_games(SAMPLE)
    assert (game.winner, len(game.miscounts)) == (1, 1)


@pytest.mark.parametrize(
    "ending",
    [
        "final 121-117",
        "121-117",
        "final 125-117",
        "South won 121-117",
        "South won",
        "South wins by 4",
        "North lost 117-121",
        "South beat North 121-117",
        "Final score: South 121, North 117",
    ],
)
def test_ways_to_write_a_result(ending):
    [game] = read_games(SAMPLE.read_text().replace("final 117-121", ending))
    assert (game.winner, game.deals[-1].after, len(game.miscounts)) == (1, (117, 121), 1)


def test_a_result_that_could_go_either_way_is_asked_about():
    text = "North v South\n110-110* 4 4 7 9 (K Q) cut 3\nfinal 121-117\n"
    [note] = reading.choose_games(text, None).notes
    assert note.endswith("North is taken to have won. If not, write: South won 121-117")
    with pytest.raises(InputError, match=r"Line 3: 121-117 could be .* South won 121-117"):
        read_games(text * 4)
    assert one("110-110* 4 4 7 9 (K Q) cut 3", "South won 121-117").winner == 1
    assert one("50-50* 4 4 7 9 (K Q) / 7 J 5 8 cut 3", "North won 121-50").miscounts


@pytest.mark.parametrize("ending", ["final 54-61", "final 61-54", "South won 61-54"])
def test_a_game_that_ends_on_61_was_a_short_one(ending):
    game = one(f"44-50* {DEAL}: {PLAY}", ending)
    assert (game.rules, game.winner, game.miscounts) == (PRESETS["short"], 1, ())


def test_a_game_in_two_files_counts_once():
    first, second = records()[:2]
    ranks_alone = re.sub(r"(?<=[2-9ATJQK])[CDHS]\b", "", transcript(first))
    chosen = reading.choose_games([ranks_alone, second, first], None)
    assert list(chosen.games) == [2, 3]  # The copy with suits says more.
    assert "counted once" in chosen.notes[0]


def test_a_card_that_could_be_either_players_is_noted():
    text = "North v South\n0-0* K Q 3 9 (2 2) cut 7\nK 5 Q {}3\n"
    [note] = reading.choose_games(text.format(""), None).notes
    assert "Card 4, the 3, is taken as South's" in note
    assert reading.choose_games(text.format("go "), None).notes == []


@pytest.mark.parametrize(("rules", "rule"), [("pub", "flushes"), (Rules(heels=0), "heels")])
def test_a_record_under_other_rules_is_not_read_as_standard(rules, rule):
    games = replay(["random"] * 2, range(12), seed=1, rules=rules)
    with pytest.raises(InputError, match=f"standard rule for {rule}"):
        read_games(games)


def test_only_the_games_chosen_are_read():
    text = f"Game 1: A v B\n0-0* 4H 4H 4H 4H cut 4H\nGame 2: A v B\n0-0* {DEAL}: {PLAY}\n"
    chosen = reading.choose_games(text, None, [range(2, 3)])
    assert (list(chosen.games), chosen.in_all) == ([2], 2)


@pytest.mark.parametrize(
    "text",
    [
        f"Crib night\nAnn v Pat, 12 March\nPat deals\n{DEAL}\n{PLAY}",
        f"Ann v Pat\nPat's box\nHand: 4 4 7 9 K Q\nThrow: K Q\nCut: 3\nPlay: {PLAY}\n10-16",
        f"Ann v Pat\nyour crib\ndealt 4 4 7 9 K Q, kept 4 4 7 9\nbox A 2 K Q\ncut 3\n{PLAY}",
        f"Pat deals\nAnn: 4 4 7 9\nTo box: K Q\nplus 3\n{PLAY}\n10-16",
        f"Pat's crib\nAnn kept 4-4-7-9 with a 3 as the starter\n{PLAY}\n10-16",
        f"deal,dealer,hand,throw,cut,play,Ann,Pat\n1,Pat,4 4 7 9,K Q,3,{PLAY},10,16",
        f"Ann v Pat\nScore\tHand\tDiscard\tStarter\tPlay\tScore after\n\n"
        f"0-0*\t4479\tKQ\t3\t{PLAY}\t10-16",
        "Dealer;Ann hand;Ann throw;Pat hand;Pat throw;Cut;Play\n"
        f"Pat;4,4,7,9;K,Q;7 J 5 8;A 2;3;{PLAY}",
    ],
)
def test_a_deal_in_words_or_in_a_table(text):
    [game] = read_games(text)
    assert (game.players, game.miscounts) == (("Ann", "Pat"), ())
    assert outline(game) == outline(one(f"0-0* {DEAL}", PLAY))


def test_the_play_shows_whose_hand_a_table_has():
    rows = f"1,Pat,4 4 7 9,3,{PLAY},16.0,10.0\n2,Ann,7 J 5 8,3,{PLAY},26.0,26.0"
    [game] = read_games(f"#,Dealer,Hand,Cut,Play,Pat,Ann\n{rows}")
    assert (game.players, game.deals[0].after, game.miscounts) == (("Ann", "Pat"), (10, 16), ())


def test_without_a_line_of_names_the_cards_show_who_is_who():
    text = SAMPLE.read_text().replace("North v South", "Crib night")
    [game] = read_games(text.replace("final 117-121", "Ann won 121-117"))
    assert (game.players, game.winner, len(game.miscounts)) == (("Me", "Ann"), 1, 1)
    [game] = read_games("Dealer,Mary Jo's hand,Cut,Mary Jo,P\nP,4479,3,10,16")
    assert (game.players, game.deals[0].dealer) == (("Mary Jo", "P"), 1)
    assert read_games("Dealer,My hand,Cut\nPat,4479,3")[0].players == ("Me", "Pat")


def test_a_single_deal_needs_no_score_after_it():
    [game] = read_games(f"my crib\nHand: 7 J 5 8 A 2\nThrow: A 2\nCut: 3\n{PLAY}")
    assert (game.deals[0].dealer, game.deals[0].settled, game.winner) == (0, False, None)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"A v B\n0-0* {DEAL}\nAnn won 121-104", "Cannot read 'Ann won 121-104'.* A won 121-104"),
        ("Ann deals\nHand: 5 5 6 7\nCut: 9", "whose hand .* Ann v Opponent"),
        (f"A v B\n0-0* {DEAL}\nNice one 1\n{PLAY}", "Cannot read 'Nice one 1'. A deal is such as"),
        ("A v B\n0-0* 5 5 6 (2 K) cut 4", "Five-card cribbage is not among"),
        ("Date,Ann,Pat\n1 May,121,104\n2 May,99,121", "criblab scorecard --sheet"),
        ("dealer,hand,cut,score\nPat,4479,3,9-9\nAnn,7J58,3,20-20", "whose hand .* Pat v Ann"),
    ],
)
def test_an_error_quotes_what_was_typed_and_shows_what_would_do(text, said):
    with pytest.raises(InputError, match=said):
        read_games(text)


def _is_possible(game):
    for deal in game.deals:
        cards = [card for hand in deal.kept + deal.thrown for card in hand] + [deal.starter]
        assert len(set(cards)) == len(cards)
        assert all(card in deal.kept[seat] for seat, card in deal.plays)
        assert max(deal.scores) < game.rules.target >= max(deal.after)


_WORDS = [" cut ", " crib ", " show ", " go ", " v ", "rules: ", "121", " won ", " deals", ","]
_PIECES = [*'A245790TJKxHS ()/*-:#\n"v?', *_WORDS]


@pytest.mark.slow
def test_a_spoilt_transcript_is_read_or_refused_with_its_line():
    random, outcomes = Random(1), Counter()
    for _ in range(150):
        text = SAMPLE.read_text()
        at, cut = random.randrange(len(text)), random.randint(0, 6)
        try:
            games = read_games(text[:at] + random.choice(["", *_PIECES]) + text[at + cut :])
        except InputError as error:
            assert re.match(r"Line \d+: ", str(error))
            outcomes["refused"] += 1
        else:
            outcomes["read"] += 1
            for game in games:
                _is_possible(game)
    assert min(outcomes["read"], outcomes["refused"]) > 25


def _retyped(record, random):
    """The game in a mixture of the forms that people use, with no points written."""
    pick, names = random.choice, ["Ann", "Pat"]

    def cards(some):
        ten, case = pick(["T", "10"]), pick([str.upper, str.lower])
        return case(pick([" ", ", ", "-"]).join(some).replace("T", ten))

    yield pick(["", "Crib night", "12 March 2024"])
    yield pick(["Ann v Pat", "Ann vs. Pat, 12 March", "Game 1: Ann v Pat"])
    for number, deal in enumerate(record["deals"], 1):
        dealer = names[deal["dealer"]]
        yield pick(["", f"Deal {number}", "# a remark"])
        yield pick([f"{dealer} deals", f"{dealer}'s crib", f"{dealer}'s box", f"Dealer: {dealer}"])
        for name, hand, throw in zip(names, deal["hands"], deal["discards"], strict=True):
            kept, thrown = cards(card for card in hand if card not in throw), cards(throw)
            yield pick(
                [
                    f"{name}: {kept} ({thrown})",
                    f"{name} dealt {cards(hand)}, threw {thrown}",
                    f"{name}'s hand: {cards(hand)}\nThrow: {thrown}",
                    f"{name} kept {kept} and tossed {thrown}",
                ]
            )
        yield f"{pick(['cut', 'Cut:', 'Starter:'])} {deal['starter']}"
        yield pick(["", "Play: "]) + cards(card for _, card in deal["plays"])
    winner, ann, pat = names[record["winner"]], *record["deals"][-1]["scores"]
    high, low = max(ann, pat), min(ann, pat)
    yield pick(
        [f"final {ann}-{pat}", f"final {high}-{low}", f"{winner} won {high}-{low}", f"{winner} won"]
    )


def test_a_game_is_the_same_however_it_is_typed():
    random = Random(1)
    for record in records(games=40)[:25]:
        [game], [typed] = read_games(record), read_games("\n".join(_retyped(record, random)))
        assert (outline(typed), typed.miscounts) == (outline(game), ())


def test_a_card_that_is_changed_to_another_of_the_deal_is_always_refused():
    random = Random(1)
    for record in records():
        lines = transcript(record).splitlines()
        at = random.randrange(1, len(lines) - 1, 2)
        card, other = random.sample(re.findall(r"\b[2-9ATJQK][CDHS]\b", lines[at]), 2)
        lines[at] = lines[at].replace(card, other)
        with pytest.raises(InputError, match=f"Line {at + 1}: The card {other} is repeated"):
            read_games("\n".join(lines))


@pytest.mark.slow
@given(st.one_of(st.text(), st.lists(st.sampled_from(_PIECES)).map("".join)))
def test_any_text_after_a_game_is_refused_or_leaves_that_game_alone(text):
    game = f"North v South\n118-117* {DEAL}: {PLAY}\nfinal 121-120\n"
    try:
        first, *others = read_games(game + text)
    except InputError as error:
        assert re.match(r"Line \d+: ", str(error)) and not str(error).startswith("Line 2:")
    else:
        assert outline(first) == outline(*read_games(game))
        for other in others:
            _is_possible(other)


def test_a_spoilt_record_is_read_or_refused():
    random, outcomes = Random(1), Counter()
    leaves = [-1, 0, 1, 7, 130, 0.5, float("nan"), "5H", "J", "", None, True, {}, [], [[0]], ["5H"]]
    for _ in range(200):
        record = json.loads(json.dumps(records("short")[0]))
        place = random.choice([record, *record["deals"]])
        while True:
            key = random.choice([*place] if isinstance(place, dict) else range(len(place)))
            if not (isinstance(place[key], list | dict) and place[key] and random.random() < 0.7):
                break
            place = place[key]
        place[key] = random.choice(leaves)
        try:
            _is_possible(*read_games(record))
            outcomes["read"] += 1
        except InputError:
            outcomes["refused"] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 10


def test_replay_writes_it(criblab):
    said = criblab("replay", "schell", "schell", "--seed", 1, "--game", "0-1", "--transcript").out
    assert read_games(said)[0].players == ("schell #1", "schell #2")
    assert criblab("replay", "schell", "folk", "--seed", 1, "--transcript", "--json").status == 2
