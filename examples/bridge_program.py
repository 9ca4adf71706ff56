"""The other end of bridge.py. It stands for a program in any language, and imports no criblab."""

import json
import sys

RANKS = "A23456789TJQK"


def value(card):
    return min(RANKS.index(card[0]) + 1, 10)


def choose(request):
    if request["decision"] == "discard":
        return request["hand"][-request["to_discard"] :]
    return max(request["legal"], key=lambda card: request["count"] + value(card) in (15, 31))


for line in sys.stdin:
    print(json.dumps(choose(json.loads(line))), flush=True)
