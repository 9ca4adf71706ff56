"""The names of players and of games."""

from collections import Counter
from collections.abc import Sequence
from typing import Any


def numbered(names: Sequence[str]) -> list[str]:
    """Names made distinct: `schell #1`, `schell #2`."""
    times, seen, distinct = Counter(names), Counter(), []
    for name in names:
        label = name
        while label in distinct or (times[name] > 1 and label in names):
            seen[name] += 1
            label = f"{name} #{seen[name]}"
        distinct.append(label)
    return distinct


def seat_names(record: dict[str, Any]) -> list[str]:
    """The players by seat. Copies of one are numbered as in the results, whatever their seats."""
    seating = record.get("seating", range(len(record["players"])))
    in_order = numbered([record["players"][seating.index(k)] for k in range(len(seating))])
    return [in_order[k] for k in seating]


def title_of(record: dict[str, Any]) -> str:
    if "leg" in record:
        return f"Series {record['game']}, game {record['leg'] + 1}"
    return f"Game {record['game']}" if "game" in record else ""
