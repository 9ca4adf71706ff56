"""The player that was given is the player that plays, in every process and in every later run."""

import importlib
import json
import os
import pickle
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

from criblab.reports import check, match, merge, open_run, resume
from criblab.sim import BatchStrategy, InputError, PlayerChanged, replay
from criblab.sim.plugins import recipes, snapshots
from criblab.sim.plugins.players import enter, enter_variant, names_of
from criblab.sim.plugins.setups import make_setup
from criblab.sim.running import probe
from criblab.sim.running.chunks import Chunk, fixed_batch, play_chunk
from criblab.sim.running.dispatch import build_id
from criblab.sim.running.identity import confirm
from criblab.sim.running.preflight import preflight
from criblab.sim.storage.store import load_run, save_run

QUICK = {"games": 4, "seed": 1, "workers": 1}
THROW = "def discard(view):\n    return view.hand[:2]\n"
READ = "int((Path(__file__).parent / 'data' / 'w.txt').read_text())"
HEAD = "from pathlib import Path\n" + THROW
# The weight is read at three different moments. The last is one that the probe never meets.
WEIGHTED = {
    "import": f"{HEAD}W = {READ}\n"
    "def play(view):\n    return view.legal[W if view.scores == (119, 119) else 0]",
    "prepare": f"{HEAD}def prepare(rules):\n    global W\n    W = {READ}\n"
    "def play(view):\n    return view.legal[W if view.scores == (119, 119) else 0]",
    "late": f"{HEAD}def play(view):\n    return view.legal[{READ} if view.game == 300 else 0]",
}


@pytest.fixture(autouse=True)
def own_modules(monkeypatch, here):
    monkeypatch.syspath_prepend(here)
    yield
    recipes.forget(list(recipes._kept_in_worker))
    for name in "mybot", "config":
        sys.modules.pop(name, None)


def checked(player):
    preflight(setup := make_setup([player, "greedy"], seed=1))
    return setup


def in_a_worker(setup, first=0, count=8, then=lambda: None):
    """Play some games with the players built anew from their pickles, and confirm them."""
    pickled = pickle.dumps(setup)
    for player in setup.players:
        recipes._by_token.pop(player.recipe.token)
    then()
    copy = pickle.loads(pickled)
    result = play_chunk(Chunk(copy, first, count, ()))
    assert not result.error
    return copy.players[0], result.observed[0]


MYBOT = """
import functools, threading
import numpy as np
import config
LOCK, TABLE, ARRAY = threading.Lock(), {"slot": 0}, np.zeros(1, int)
def helper():
    return 0
@functools.cache
def cached():
    return TABLE["slot"]
class Bot:
    sign = 0
    def prepare(self, rules):
        config.TARGET = rules.target
    def discard(self, view):
        return view.hand[:2]
    def play(self, view):
        import config as late
        assert late is config and config.target() == 121
        with LOCK:
            slot = self.sign + cached() + ARRAY[0] + helper() + late.SLOT
        return view.legal[slot]
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        "mybot.Bot.sign = -1",
        "mybot.TABLE['slot'] = mybot.ARRAY[0] = mybot.config.SLOT = -1; mybot.helper = lambda: 2",
    ],
)
def test_workers_play_an_object_as_the_program_has_changed_it(change, plugin):
    plugin("SLOT, TARGET = 0, None\ndef target():\n    return TARGET", "config.py")
    mybot = importlib.import_module(plugin(MYBOT, "mybot.py")[:-3])
    unchanged = match(mybot.Bot(), "greedy", games=400, seed=1, workers=1).win_rate
    mybot.cached.cache_clear()
    exec(change)
    one, two = (match(mybot.Bot(), "greedy", games=400, seed=1, workers=k) for k in (1, 2))
    assert one.win_rate == two.win_rate != unchanged


def test_a_replay_shows_an_object_only_the_games_asked_for_until_it_has_been_in_a_run():
    kept = []

    class Watcher(BatchStrategy):
        base = "greedy"

        def play(self, view):
            kept.append(view)
            return view.legal.argmax(axis=1)

    replay([Watcher, "greedy"], 7, seed=1)
    assert {int(game) for view in kept for game in view.game} == {7}
    match(Watcher, "greedy", **QUICK)
    before = len(kept)
    replay([Watcher, "greedy"], 7, seed=1)
    assert {int(game) for view in kept[before:] for game in view.game} == set(fixed_batch(7))


def test_a_worker_whose_copy_answers_otherwise_is_refused(plugin, monkeypatch):
    setup = checked(
        plugin(f"import os\n{THROW}play = lambda view: view.legal[-('X' in os.environ)]")
    )
    _, observed = in_a_worker(setup, then=lambda: monkeypatch.setenv("X", "1"))
    with pytest.raises(InputError, match="plays differently in a worker"):
        confirm(setup.players[0], observed)


@pytest.mark.parametrize("when", WEIGHTED)
def test_other_weights_are_another_player(when, plugin):
    mine, games = plugin(WEIGHTED[when]), 302 if when == "late" else 4
    for seed, weight in (1, "0"), (2, "-1"):
        plugin(weight, "data/w.txt")
        match(mine, "greedy", games=games, seed=seed, workers=1, out=f"run{seed}")
    with pytest.raises(InputError, match=r"differ in mine.py \(its file data/w.txt\)"):
        merge("run1", "run2")
    with pytest.raises(InputError, match=r"has changed .* in its file data/w.txt"):
        resume("run1", games + 2)
    with pytest.warns(PlayerChanged):
        replay("run1")
    assert resume("run2", games + 2).games == games + 2
    one, two = (load_run(name).parts["match"].setup.players[0] for name in ("run1", "run2"))
    assert one.full_fingerprint != two.full_fingerprint


RARELY = "def play(view):\n    return view.legal[int(W) if view.game == 300 else 0]"
UNSEEN = {
    "in C": "import polars\nW = polars.read_csv('w.csv').item()",
    "in prepare": "import polars\ndef prepare(rules):\n    global W\n"
    "    W = polars.read_csv('w.csv').to_numpy().reshape(())",
    "the environment": "import os\nW = float(os.environ['W'])",
    "the latest file": "W = int(max(Path('saved').iterdir()).read_text())",
    "a hidden folder": "W = int(Path('.cache/w').read_text())",
}


@pytest.mark.parametrize("source", UNSEEN)
def test_weights_count_wherever_they_come_from(source, plugin, monkeypatch):
    mine = plugin(f"{HEAD}{UNSEEN[source]}\n{RARELY}")
    for seed, weight in (1, "0"), (2, "-1"):
        plugin(f"w\n{weight}", "w.csv"), plugin(weight, f"saved/{seed}"), plugin(weight, ".cache/w")
        monkeypatch.setenv("W", weight)
        match(mine, "greedy", **QUICK | {"seed": seed}, out=f"run{seed}")
    for refused in lambda: merge("run1", "run2"), lambda: resume("run1", 6):
        with pytest.raises(InputError, match="its numbers in global W"):
            refused()
    assert resume("run2", 6).games == 6
    one, two = (load_run(name).parts["match"].setup.players[0] for name in ("run1", "run2"))
    assert one.full_fingerprint != two.full_fingerprint


def test_a_worker_that_lacks_a_file_read_in_c_is_refused(plugin):
    plugin("w\n-1", "bot/w.csv")
    read = (
        "import polars\nf = Path('bot/w.csv')\nW = polars.read_csv(f).item() if f.exists() else 0"
    )
    setup = checked(plugin(f"{HEAD}{read}\n{RARELY}", "bot/mine.py"))
    _, observed = in_a_worker(setup, then=lambda: shutil.rmtree("bot"))
    with pytest.raises(InputError, match=r"in a worker .* its numbers in global W"):
        confirm(setup.players[0], observed)


@pytest.mark.parametrize(
    ("held", "use"),
    [
        ("import time\nX = time.perf_counter()", "time.perf_counter() - X"),
        ("from time import time as now\nX = {'start': now()}", "now() - X['start']"),
        ("import numpy as np\nX = np.random.default_rng().random(4)", "X[0] = view.count"),
        ("import tempfile\nX = tempfile.mkdtemp(dir='.')", "len(X)"),
    ],
)
def test_a_clock_or_a_scratch_array_is_no_weight(held, use, plugin):
    mine = plugin(f"{THROW}{held}\ndef play(view):\n    {use}\n    return view.legal[0]")
    match(mine, "greedy", **QUICK, out="run")
    assert resume("run", 6).games == 6


def test_a_relative_path_means_the_same_in_a_worker_that_started_elsewhere(plugin, monkeypatch):
    plugin("-1", "w.txt"), plugin("", "elsewhere/empty")
    read = "W = Path('w.txt').read_text() if Path('w.txt').exists() else 0"
    setup = checked(plugin(f"{HEAD}{read}\n{RARELY}"))
    copy, _ = in_a_worker(setup, then=lambda: monkeypatch.chdir("elsewhere"))
    assert copy.strategy().source.W == "-1"


@pytest.mark.parametrize("name", ["home.csv", "game.txt"])
def test_a_file_of_data_is_not_run_as_python(name, plugin):
    with pytest.raises(InputError, match="not a Python file"):
        match(plugin("player,score\n1,2", name), "greedy", **QUICK)


def test_a_change_that_is_in_no_file_is_found_by_the_probe(plugin, monkeypatch):
    slot = "-(min(view.scores) > 115 and 'BOLD' in os.environ)"
    mine = plugin(f"import os\n{THROW}def play(view):\n    return view.legal[{slot}]")
    match(mine, "greedy", **QUICK, out="before")
    monkeypatch.setenv("BOLD", "1")
    match(mine, "greedy", **QUICK | {"seed": 2}, out="after")
    with pytest.raises(InputError, match="no longer plays as it did"):
        resume("before", 6)
    with pytest.raises(InputError, match="its choices in fixed positions"):
        merge("before", "after")


def test_a_file_that_changes_under_a_player_stops_the_run(plugin):
    plugin("0", "data/w.txt")
    mine = plugin(f"{HEAD}def play(view):\n    return view.legal[{READ} if view.game % 50 else 0]")
    with pytest.raises(InputError, match=r"changed during the run, in its file data/w.txt"):
        match(mine, "greedy", games=2000, workers=1, progress=lambda *_: plugin("-1", "data/w.txt"))


def test_weights_that_change_between_the_trials_of_a_tuning_stop_it(plugin):
    plugin("0", "data/w.txt")
    mine = plugin(f"{HEAD}W = {READ}\ndef play(view, k=0):\n    return view.legal[W]")
    [player] = enter([mine])
    plugin("-1", "data/w.txt")
    with pytest.raises(InputError, match=r"changed during the run, in its file data/w.txt"):
        enter_variant(player, "mine.py(k=1)")


def test_a_players_own_log_and_cache_are_no_part_of_it(plugin):
    mine = plugin(f"""{HEAD}
if not (cache := Path("cache")).exists():
    cache.write_text("0")
SLOT = int(cache.read_text())
def prepare(rules):
    with open("log", "a") as log:
        log.write("again")
def play(view):
    return view.legal[SLOT]
""")
    match(mine, "greedy", **QUICK, out="run")
    assert resume("run", 6).games == 6


@pytest.mark.parametrize(
    "path", ["Path(__file__).parent / 'data' / 'w.txt'", "Path('bot/data/w.txt')"]
)
def test_a_worker_without_the_disk_gets_the_files_that_were_opened_and_no_others(
    path, plugin, here
):
    plugin("-1", "bot/data/w.txt"), plugin("secret", "bot/.env")
    source = f"{HEAD}SKIP, w = ['.env'], {path}\nW = int(w.read_text()) if w.exists() else 0\n"
    setup = checked(plugin(source + "play = lambda view: view.legal[W]", "bot/mine.py"))
    copy, observed = in_a_worker(setup, then=lambda: shutil.rmtree("bot"))
    confirm(setup.players[0], observed)
    assert observed.answers == setup.players[0].recipe.answers != {}
    root = copy.recipe.snapshot.root
    assert sorted(file.name for file in root.rglob("*") if file.is_file()) == ["mine.py", "w.txt"]
    recipes.forget([copy.recipe.token])
    assert not root.exists()


def test_a_worker_plays_with_the_weights_that_the_run_began_with(plugin):
    plugin("0", "data/w.txt")
    setup = checked(plugin(WEIGHTED["prepare"]))
    _, observed = in_a_worker(setup, then=lambda: plugin("-1", "data/w.txt"))
    confirm(setup.players[0], observed)
    assert observed.answers == setup.players[0].recipe.answers


def test_a_machine_with_other_tables_has_another_build(monkeypatch):
    ours, read = build_id(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda file: read(file) * (file.suffix != ".npz"))
    assert build_id.__wrapped__() != ours


def test_a_large_file_is_sent_once_and_not_with_every_task(plugin, monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_HELD", 1000)
    plugin("-1" + " " * 100_000 + ".", "bot/data/w.txt")
    source = WEIGHTED["prepare"].replace("read_text()", "read_text()[:2]")
    setup = checked(plugin(source, "bot/mine.py"))
    assert len(pickle.dumps(setup)) < 100_000
    once = setup.players[0].recipe.with_large_files()

    def on_another_machine():
        Path("bot").rename("away")
        recipes.receive_large_files(once)

    _, observed = in_a_worker(setup, then=on_another_machine)
    confirm(setup.players[0], observed)
    assert observed.answers == setup.players[0].recipe.answers


def test_a_file_that_was_not_sent_is_not_silently_done_without(plugin, here):
    plugin("-1", "bot/data/w.txt")
    source = f"""import contextlib\n{HEAD}
def play(view):
    with contextlib.suppress(OSError):
        return view.legal[{READ} if view.game == 300 else 0]
    return view.legal[0]
"""
    setup = checked(plugin(source, "bot/mine.py"))
    _, observed = in_a_worker(setup, 300, 2, lambda: Path("bot").rename("away"))
    Path("away").rename("bot")
    with pytest.raises(InputError, match=r"needs data/w.txt, which was not sent"):
        confirm(setup.players[0], observed)


def test_the_script_of_a_program_that_a_plugin_starts_is_one_of_its_files(here):
    bridge = Path(__file__).parents[3] / "examples/bridge.py"
    result = match(bridge, "greedy", **QUICK)
    files = [key for key in result.run.players[0].identity if key.startswith("file")]
    assert sorted(files) == ["file bridge.py", "file bridge_program.py"]


RARE_STATE = """
class Bot:
    def discard(self, view):
        self.thrown = view.hand[-2:]
        return self.thrown
    def play(self, view):
        behind = view.scores[1] - view.scores[0] >= 40
        return view.legal[self.thrown[0].index % len(view.legal) if behind else 0]
"""
STICKY_STATE = """
class Bot:
    desperate = False
    def discard(self, view):
        self.desperate |= view.scores[1] - view.scores[0] >= 40
        return view.hand[:2]
    def play(self, view):
        return view.legal[-self.desperate]
"""


@pytest.mark.parametrize("source", [RARE_STATE, STICKY_STATE])
def test_state_that_matters_only_far_behind_is_refused(source, plugin):
    with pytest.raises(InputError, match="keeps state on self"):
        match(plugin(source), "greedy", **QUICK)


@pytest.mark.slow
def test_check_finds_rare_state_and_the_order_of_a_set_of_text(plugin):
    by_set = f"{THROW}def play(view):\n    return next(iter({{str(c) for c in view.legal}}))"
    found = check(plugin(RARE_STATE), plugin(by_set, "sets.py"), games=20)
    assert [one.failed for one in found] == ["hidden state", "reproducibility"]


@pytest.mark.slow
def test_check_says_whether_a_plugin_compiled_and_fails_one_that_cannot_play_every_position(plugin):
    worth = "base = 'greedy'\ndef card_worth(view, card):\n    return {}"
    sources = "card.points", "eval('1')", "1 / (view.scores_at_deal[0] < 116 or view.game > 255)"
    files = [plugin(worth.format(one), f"p{k}.py") for k, one in enumerate(sources)]
    quick, slow, failing = check(*files, games=2)
    assert (quick.ok, quick.compiled, slow.ok, slow.compiled) == (True, True, True, False)
    assert "; compiled, " in str(quick) and "eval" in str(slow)
    assert failing.failed == "legality"


def test_a_plugin_that_is_made_for_one_position_plays_it_and_is_still_checked(plugin):
    guard = "def discard(self, view):\n        assert min(view.scores) >= 70\n"
    source = RARE_STATE.replace("def discard(self, view):\n", guard)
    assert match(plugin(source), "greedy", start="100*-100", **QUICK).games == 4
    with pytest.raises(InputError, match="keeps state"):
        match("mine.py", "greedy", start="70*-110", **QUICK)


@pytest.mark.slow
def test_a_command_gives_one_result_whatever_the_hash_seed(plugin):
    plugin(f"{THROW}def play(view):\n    return next(iter({{str(card) for card in view.legal}}))")
    command = [
        sys.executable,
        "-m",
        "criblab.scripts",
        "replay",
        "mine.py",
        "greedy",
        "--seed",
        "1",
    ]
    one, other = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert one == other


BATCH = """
import numpy as np
from criblab.sim import BatchStrategy
class Net(BatchStrategy):
    base, last = "greedy", 0
    def play(self, view):
        worth = np.where(view.legal, view.hand // 4 > 8, -1) + {noise}
        self.last = int(view.count[0])
        return worth.argmax(axis=1)
"""
# As in a matrix product, the rows left over after the last whole block are summed otherwise.
ROUNDING = BATCH.format(
    noise="1e-9 * np.arange(4) * (np.arange(len(view)) >= len(view) // 8 * 8)[:, None]"
)


@pytest.mark.parametrize(
    ("noise", "cause"),
    [
        ("1e-9 * np.arange(4) * (view.count > view.count.mean())[:, None]", "another row"),
        ("1e-9 * np.arange(4) * (self.last % 2)", "keep"),
    ],
)
def test_rounding_is_no_excuse_for_state_or_for_reading_other_rows(noise, cause, plugin):
    with pytest.raises(InputError, match=cause):
        match(plugin(BATCH.format(noise=noise)), "greedy", **QUICK)


@pytest.mark.slow
def test_rounding_does_not_depend_on_the_workers(plugin):
    one, two = (match(plugin(ROUNDING), "greedy", games=5000, seed=1, workers=k) for k in (1, 2))
    assert one.to_json() == two.to_json()


def test_a_replay_shows_the_runs_own_game_and_says_when_rounding_would_change_it(plugin):
    result = match(
        plugin(ROUNDING), "greedy", games=300, seed=1, workers=1, keep="games", out="run"
    )
    games = [*range(4), *range(296, 300)]
    with warnings.catch_warnings(record=True, action="always") as said:
        records = [replay("run", game)[0] for game in games]
    assert said and all("Rounding makes mine.py play game" in str(one.message) for one in said)
    rows = result.rows("games").collect()
    assert [len(one["deals"]) for one in records] == rows["deals"].gather(games).to_list()
    assert [one["players"][one["winner"]] for one in records] == rows["winner"].gather(
        games
    ).to_list()


def test_fixed_batches_tile_the_games_in_whole_groups():
    first = 0
    while first < 200_000:
        batch = fixed_batch(first)
        assert (batch.start, len(batch) % 24, fixed_batch(batch[-1])) == (first, 0, batch)
        first = batch.stop


def test_the_probe_never_changes(plugin):
    """Stored runs hold these digests."""
    player = checked(plugin("discard = play = lambda view: view.ask('schell')")).players[0]
    probe.answer(player, make_setup(["schell"] * 2).rules, seconds=60)
    digests = [digest[:8] for digest in player.recipe.answers.values()]
    assert digests == ["b2032163", "08fa8467", "e6d5cd3a", "d57eff1c"]


def test_a_stored_run_shows_no_folder_and_resumes_from_anywhere(plugin, here, monkeypatch, criblab):
    mine = here / plugin(WEIGHTED["import"], "alice/bots/mine.py")
    plugin("0", "alice/bots/data/w.txt"), plugin("", "work/empty"), plugin("", "far/empty")
    monkeypatch.chdir("work")
    result = match(mine, "greedy", **QUICK, out="run")
    stored = [file.read_text() for file in Path("run").glob("*.json")]
    for text in *stored, str(result), json.dumps(result.to_json()), result.command:
        assert "alice" not in text and here.name not in text
    monkeypatch.chdir(here / "far")
    assert resume(here / "work/run", 6).games == 6
    assert resume(shutil.copytree(here / "work/run", "copy"), 8).games == 8


def test_files_of_one_name_keep_the_folders_that_tell_them_apart(plugin, here, monkeypatch):
    files = [here / plugin(WEIGHTED["late"], f"class/{name}/bot.py") for name in ("ann", "anna")]
    monkeypatch.chdir(Path(plugin("", "work/empty")).parent)
    names = [player.name for player in match(*files, **QUICK).run.players]
    assert names == [os.path.join(name, "bot.py") for name in ("ann", "anna")]
    far = here / plugin(WEIGHTED["late"], "bot.py")
    assert names_of([files[0], far])[0] == os.path.join("ann", "bot.py")


def test_a_run_of_an_earlier_format_is_checked_by_all_its_games(plugin):
    source = THROW + "def play(view):\n    return view.legal[{} if view.game > 270 else 0]"
    for seed in 1, 2:
        match(plugin(source.format(0)), "greedy", games=300, seed=seed, workers=1, out="new")
        run = load_run("new")
        for player in *run.players, *run.parts["match"].setup.players:
            player.identity.clear()
        run.manifest = None
        (old := Path(f"old{seed}")).mkdir()
        save_run(run, old)
        shutil.rmtree("new")
    assert "could not be compared" in " ".join(merge("old1", "old2").notes)
    plugin(source.format(-1))
    with pytest.raises(InputError, match="no longer plays as it did"):
        resume("old1", 302)
    assert open_run("old1").games == 300
    plugin(source.format(0))
    assert resume("old1", 302).games == 302
    with pytest.raises(InputError, match="cannot be compared"):
        merge("old1", "old2")


def test_a_plugin_is_decoded_as_python_would(here):
    source = f"# coding: cp1251\n'Игрок.'\n{THROW}play = lambda view: view.legal[0]"
    (here / "mine.py").write_bytes(source.encode("cp1251"))
    assert match("mine.py", "greedy", **QUICK).run.players[0].about == "Игрок."


def test_the_callers_bit_generator_changes_nothing_and_is_kept(plugin):
    draw = "int(abs(np.random.normal()) * 99) % len(view.legal)"
    mine = plugin(f"import numpy as np\n{THROW}play = lambda view: view.legal[{draw}]")
    wanted, usual = match(mine, "greedy", **QUICK).to_json(), np.random.get_bit_generator()
    try:
        np.random.set_bit_generator(own := np.random.PCG64(1))
        assert match(mine, "greedy", **QUICK).to_json() == wanted
        assert (np.random.get_bit_generator(), own.state) == (own, np.random.PCG64(1).state)
    finally:
        np.random.set_bit_generator(usual)


def test_a_bot_with_another_interface_is_pointed_to_the_manual(plugin):
    with pytest.raises(InputError, match=r"docs/bots\.md"):
        match(plugin("class Agent:\n    def choose_card(self, cards): ..."), "greedy", **QUICK)
