import json
import signal
import textwrap
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from criblab.scripts.cli import run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A job in the background ignores Ctrl-C, and so would the commands that tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Work in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def criblab(here, capfd):
    """Run a command line in this process, in an empty folder."""

    def command(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capfd.readouterr())

    return command


@pytest.fixture
def plugin(here):
    """Write a plugin file, and return its name."""

    def write(source, name="mine.py"):
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        return name

    return write
