"""Ending a worker process when its parent ends, even if the parent is killed."""

import ctypes
import os
import signal
import struct
import sys
import threading
import time

_PR_SET_PDEATHSIG = 1
# From the Windows API. The limits are a JOBOBJECT_EXTENDED_LIMIT_INFORMATION with one flag set.
_EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 9, struct.pack("16xI124x", 0x2000)
_PROCESS_DUP_HANDLE, _DUPLICATE_CLOSE_SOURCE, _DUPLICATE_SAME_ACCESS = 0x40, 1, 2


def end_with_parent(parent: int) -> None:
    """Where it can, the system does the killing, since a plugin's C code can stop our threads."""
    if sys.platform == "win32":
        _join_a_job_held_by(parent)
        return
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    threading.Thread(target=_watch, args=(parent,), daemon=True).start()


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _join_a_job_held_by(parent: int) -> None:
    """Windows kills a job's processes when its last handle closes, so the parent gets the only one.

    If the parent has gone already, the handle is closed all the same.
    """
    assert sys.platform == "win32"
    windows, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
    for function in windows.CreateJobObjectW, windows.GetCurrentProcess, windows.OpenProcess:
        function.restype = handle
    job, worker = handle(windows.CreateJobObjectW(None, None)), handle(windows.GetCurrentProcess())
    holder = handle(windows.OpenProcess(_PROCESS_DUP_HANDLE, False, parent))
    limits = _KILL_ON_JOB_CLOSE
    windows.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
    windows.AssignProcessToJobObject(job, worker)
    moving = _DUPLICATE_CLOSE_SOURCE | _DUPLICATE_SAME_ACCESS
    windows.DuplicateHandle(worker, job, holder, ctypes.byref(handle()), 0, False, moving)
