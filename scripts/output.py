"""Results go to standard output; progress, errors and plugins' prints to standard error."""

import errno
import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from io import StringIO
from typing import Any, TextIO

# While plugins are kept off standard output, the real one is the last of these.
_results: list[TextIO] = []


def open_closed_streams() -> None:
    """Point each closed standard stream at nothing, or the next file opened would become it."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            _discard(number)
            setattr(sys, name, open(number, "w" if number else "r", closefd=False))  # noqa: SIM115


def _discard(number: int) -> None:
    if (nothing := os.open(os.devnull, os.O_RDWR)) != number:
        os.dup2(nothing, number)
        os.close(nothing)
    os.set_inheritable(number, True)


def _stream() -> TextIO:
    return _results[-1] if _results else sys.stdout


@contextmanager
def plugins_kept_off_stdout() -> Iterator[None]:
    """Point the descriptor itself at standard error, which covers workers and C code too."""
    sys.stdout.flush()
    real = os.dup(1)
    _results.append(open(real, "w", encoding=sys.stdout.encoding, errors="replace"))  # noqa: SIM115
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(real, 1)
        with suppress(OSError):  # A write that failed has been reported already.
            _results.pop().close()


def close() -> None:
    """End the output, so that nothing printed as Python exits can follow it."""
    for number, stream in (1, sys.stdout), (2, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and complain.
            _discard(number)
            stream.flush()
    os.dup2(2, 1)


def _write(stream: TextIO, text: str) -> None:
    from ..reports.render.text import printable

    encoding = stream.encoding or "utf-8"
    print(printable(text).encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def say(text: str) -> None:
    try:
        _write(_stream(), text)
    except OSError as error:
        if error.errno == errno.EINVAL:  # This is how Windows says that the reader has gone.
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
        raise


def say_json(value: Any, indent: int | None = 2) -> None:
    say(json.dumps(value, indent=indent, allow_nan=False))


def say_either(data: Any, text: str, as_json: bool) -> None:
    if as_json:
        say_json(data)
    else:
        say(text)


def say_rich(renderable: Any) -> None:
    from rich.console import Console

    if (stream := _stream()).isatty():
        Console(file=stream).print(renderable)
        return
    console = Console(file=(out := StringIO()), width=120, color_system=None)
    console.print(renderable)
    say("\n".join(line.rstrip() for line in out.getvalue().splitlines()))


def tell(text: str) -> None:
    """A message that nobody can read is no reason to stop a run."""
    with suppress(OSError):
        _write(sys.stderr, text)


class Notices(logging.Handler):
    """The library's notices, such as that it is compiling."""

    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


@contextmanager
def progress_bar(what: str = "games") -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and nothing elsewhere."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn(f"{{task.completed:,.0f}} {what}"),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
