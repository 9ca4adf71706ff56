"""As `figures.sweep`, the module would hide the function, so it is public under another name."""

from .sweep import sweep as sweep_win_rates

__all__ = ["sweep_win_rates"]
