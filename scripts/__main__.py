"""Starting the `criblab` command with one order for every set of text, which a plugin may go by.

Python draws that order as it starts, so the command starts Python again, before any slow import.
"""

import os
import sys


def main() -> None:
    if os.environ.get("PYTHONHASHSEED") != "0":
        os.environ["PYTHONHASHSEED"] = "0"
        command = [sys.executable, *sys.orig_argv[1:]]
        if sys.platform != "win32":
            os.execv(sys.executable, command)
        else:  # Windows cannot replace a process, so this one waits, and leaves Ctrl-C to the new.
            import signal
            import subprocess

            signal.signal(signal.SIGINT, lambda *_: None)
            os.environ["CRIBLAB_PARENT"] = str(os.getpid())
            sys.exit(subprocess.call(command))
    if parent := os.environ.pop("CRIBLAB_PARENT", None):
        from ..sim.running.processes import end_with_parent

        end_with_parent(int(parent))
    from . import cli

    cli.main()


if __name__ == "__main__":
    main()
