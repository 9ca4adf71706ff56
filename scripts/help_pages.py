"""The pages of --help, in plain text, and a command that notices a repeated flag."""

from itertools import groupby
from typing import Any

from typer.core import TyperCommand, TyperGroup


class Listing(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Typer itself groups commands only when it draws with rich, which is slow to import."""
        commands: list[Any] = list(self.commands.values())
        width = max(map(len, self.commands))
        for heading, group in groupby(commands, lambda command: command.rich_help_panel):
            with formatter.section(heading):
                formatter.write_dl([(one.name.ljust(width), one.help) for one in group])


class Command(TyperCommand):
    """Its --help shows the arguments as they are written."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The parser keeps only the last value of a flag that takes one."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for one in self._of_kind(ctx, "option"):
            if given.count(one) > 1 and not (one.multiple or one.is_flag):
                from ..sim.game.no_effect import tell_no_effect

                tell_no_effect(f"An earlier {one.opts[0]}", "only the last one counts")
        return super().parse_args(ctx, args)

    def _of_kind(self, ctx: Any, kind: str) -> list[Any]:
        return [param for param in self.get_params(ctx) if param.param_type_name == kind]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *map(_written, self._of_kind(ctx, "argument"))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = [(_written(one), one.help or "") for one in self._of_kind(ctx, "argument")]
        options = [one.get_help_record(ctx) for one in self._of_kind(ctx, "option")]
        for heading, rows in ("Arguments", arguments), ("Options", [*filter(None, options)]):
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)


def _written(argument: Any) -> str:
    name = argument.metavar or argument.name.upper()
    return name if argument.required or name.startswith("[") else f"[{name}]"
