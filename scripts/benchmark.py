"""The benchmark's first import path, kept for the programs that use it."""

from ..reports.benchmark import Speed, benchmark

__all__ = ["Speed", "benchmark"]
