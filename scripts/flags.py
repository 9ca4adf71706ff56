"""Declaring flags, alone and in groups that several commands share. Typer has no such groups."""

from collections.abc import Callable
from functools import cache, wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, NamedTuple, get_args

import typer

from ..reports.studies.experiment.options import ExperimentOptions
from ..sim.running.options import flag_of


def option(help: str, *flags: str, metavar: str | None = None) -> Any:
    return typer.Option(*flags, help=help, metavar=metavar, show_default=True)


class Group(NamedTuple):
    """`Annotated[T, Group(read)]` stands for the flags that `read` takes, and gets its result."""

    read: Callable[..., Any]


def _group(parameter: Parameter) -> Group | None:
    return next((one for one in get_args(parameter.annotation) if isinstance(one, Group)), None)


@cache
def _flags(function: Callable[..., Any]) -> list[Parameter]:
    flags = []
    for one in signature(function).parameters.values():
        group = _group(one)
        flags += _flags(group.read) if group else [one.replace(kind=Parameter.KEYWORD_ONLY)]
    return flags


def _call(function: Callable[..., Any], given: dict[str, Any]) -> Any:
    arguments = {
        name: _call(group.read, given) if (group := _group(parameter)) else given[name]
        for name, parameter in signature(function).parameters.items()
    }
    return function(**arguments)


def _with_signature(function: Any, parameters: list[Parameter]) -> Any:
    function.__signature__ = Signature(parameters)
    function.__annotations__ = {one.name: one.annotation for one in parameters}
    return function


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with one parameter for each flag."""

    @wraps(command)
    def expanded(**given: Any) -> None:
        _call(command, given)

    return _with_signature(expanded, _flags(command))


def _run_flag(name: str) -> Parameter:
    kind, about = get_args(ExperimentOptions.__annotations__[name])
    flag = option(about.help, about.flag or flag_of(name), metavar=about.metavar)
    if kind is bool:
        hint, default = Annotated[bool, flag], False
    else:
        first = (get_args(kind) or [kind])[0]
        hint, default = Annotated[first | None, flag], None
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=hint)


def run_flags(*names: str) -> Group:
    """The flags of these options, read into the keywords of those that were given."""
    hints = ExperimentOptions.__annotations__
    flags = {name: _run_flag(name) for name in names if not get_args(hints[name])[1].python_only}

    def read(**values: Any) -> dict[str, Any]:
        given = {name: value for name, value in values.items() if value is not flags[name].default}
        # The flag of `duplicate` is --independent, which turns it off.
        return given | ({"duplicate": False} if "duplicate" in given else {})

    return Group(_with_signature(read, list(flags.values())))
