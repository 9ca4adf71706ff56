"""Asks a program in any language for each decision, with one line of JSON each way."""

import json
import subprocess
import sys
from pathlib import Path


class Bridge:
    """A program that is asked for each decision through a pipe."""

    def __init__(self, command=None):
        command = command or [sys.executable, "bridge_program.py"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        # In a session of its own, the program is spared the terminal's Ctrl-C.
        folder = Path(__file__).parent
        self.program = subprocess.Popen(command, cwd=folder, start_new_session=True, **pipes)

    def discard(self, view):
        return self.ask(view, decision="discard", to_discard=view.to_discard)

    def play(self, view):
        seen = {"pile": view.pile, "count": view.count, "starter": view.starter}
        return self.ask(view, decision="play", legal=view.legal, **seen)

    def ask(self, view, **request):
        # Many games take turns at one program, so each request holds all that it needs.
        request |= {"hand": view.hand, "own_crib": view.own_crib, "scores": view.scores}
        request["seed"] = view.rng.getrandbits(32)
        print(json.dumps(request, default=str), file=self.program.stdin, flush=True)
        if not (answer := self.program.stdout.readline()):
            raise EOFError("the program ended without answering")
        return json.loads(answer)

    def close(self):
        try:
            self.program.communicate(timeout=2)  # This closes its input, and waits for its end.
        finally:
            self.program.kill()
