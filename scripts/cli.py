"""The `criblab` command. Its modules import the library late, so that `--help` is quick."""

import logging
import os
import sys
from collections.abc import Sequence

import typer

from ..sim import __version__
from ..sim.game.errors import CriblabError, InputError
from ..sim.kernels.allocator import tune_malloc
from ..sim.running.shells import expand_wildcards
from . import output
from .advice_commands import discard, peg
from .analyse_commands import analyse
from .compare_commands import check, compare, tournament, tune
from .dealer_commands import dealer, sweep
from .flags import expand_groups
from .game_commands import rules, score, strategies
from .help_pages import Command, Listing
from .maintenance_commands import benchmark, rebuild
from .match_commands import match, merge, replay, resume
from .play_commands import play
from .report_commands import numbers, report
from .review_command import review
from .scorecard_commands import scorecard

app = typer.Typer(
    cls=Listing,
    help="Cribbage simulation and statistics. Start with: criblab match schell greedy",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

# `--help` lists the commands under these headings, in this order.
COMMANDS = {
    "Test a strategy": (match, compare, tournament, tune, review, check, strategies),
    "Study the game": (dealer, sweep, rules),
    "Improve your own play": (play, discard, peg, score, analyse, scorecard),
    "Use a stored run": (report, resume, merge, replay),
    "Check criblab's own figures and tables": (numbers, benchmark, rebuild),
}
for heading, commands in COMMANDS.items():
    for command in commands:
        app.command(cls=Command, rich_help_panel=heading)(expand_groups(command))


def _print_version(asked: bool) -> None:
    if asked:
        output.say(f"criblab {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", help="Print the version.", callback=_print_version, is_eager=True
    ),
) -> None:
    pass


def run(arguments: Sequence[str]) -> int:
    """Run a command line. The status is 0 done, 2 bad input, 1 failed, 130 interrupted."""
    notices = logging.getLogger("criblab")
    notices.setLevel(logging.INFO)
    notices.addHandler(handler := output.Notices())
    try:
        app(list(arguments), prog_name="criblab")
    except SystemExit as done:
        return int(done.code or 0)
    except CriblabError as error:
        output.tell(f"Error: {error}")
        return 2 if isinstance(error, InputError) else 1
    except OSError as error:  # Mostly a disk is full, under the output or a temporary file.
        where = f"{error.filename}: " if error.filename else ""
        output.tell(f"Error: {where}{error.strerror or error}.")
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        notices.removeHandler(handler)
    return 0


def main() -> None:
    # Workers are the parallelism; idle BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.pop("MPLBACKEND", None)  # Figures go to files, so it could only get in the way.
    tune_malloc()
    output.open_closed_streams()
    status = run(expand_wildcards(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:])
    output.close()
    sys.exit(status)
