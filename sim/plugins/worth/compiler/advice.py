"""What to write in place of a function, a class or a method that is not compiled."""

import random
from types import ModuleType
from typing import Any

_TEXT = "Few methods of text compile: work with card.rank and card.suit."
_ADVICE = {
    "print": "Leave out the print, or put it under `if DEBUG:` with DEBUG = False. "
    "`criblab replay --worths` shows each choice's worth.",
    "breakpoint": "Leave out the breakpoint.",
    "open": "Read the file once, at the top of the plugin, into a list or a dict.",
    "deque": "Use a list, or make the deque inside the function.",
    "OrderedDict": "Use a dict, which keeps its order too.",
    "Fraction": "Use floats.",
    "Decimal": "Use floats.",
    "squeeze": "Index the axis away, as in x[0], or take the only number with x.item().",
    "hand_items": "Use hand_score for the total.",
}
_BY_MODULE = {
    "numpy.random": "Draw with the module `random`, as in random.random() or random.choice(...).",
    "logging": "Leave out the logging, or put it under `if DEBUG:` with DEBUG = False.",
    "time": "A worth depends on its arguments alone: count steps, and not time.",
    "pandas": "Turn the table into a dict or a numpy array, once, at the top of the plugin.",
    "polars": "Turn the table into a dict or a numpy array, once, at the top of the plugin.",
    "sklearn": "Copy the model's weights into numpy arrays and use @, or write the batch form.",
    "torch": "Copy the model's weights into numpy arrays and use @, or write the batch form.",
}


def advice_for(thing: Any, attribute: str = "") -> str:
    """For calling a function or a class, or for an attribute of an instance of a class."""
    name = str(getattr(thing, "__name__", type(thing).__name__))
    owner = getattr(thing, "__self__", None)
    is_method = owner is not None and not isinstance(owner, ModuleType)
    module = str(getattr(type(owner) if is_method else thing, "__module__", type(thing).__module__))
    if isinstance(owner, random.Random) or (thing is random.Random and not attribute):
        return "Draw with the module itself, as in random.choice(...): criblab seeds it."
    if thing is str:
        return _TEXT
    for start, advice in _BY_MODULE.items():
        if f"{module}.".startswith(f"{start}."):
            return advice
    if advice := _ADVICE.get(attribute) or _ADVICE.get(name):
        return advice
    if name == "ndarray" and attribute.startswith("__"):
        return "Keep arrays to float32, float64, whole numbers or booleans, in up to four axes."
    if attribute.startswith("__") or (isinstance(thing, type) and not attribute):
        return f"Use a list, a tuple, a dict, a set or a dataclass in place of the {name}."
    return (
        f"Write out what {attribute or name} does with loops and arithmetic, or call it at the top "
        "of the plugin and keep its answers in a list or a dict."
    )
