"""The teaching assistant: `check`, `hint`, `use` and `progress`."""

from labkit.checker.commands import check, hint, progress, use

__all__ = ["check", "hint", "progress", "use"]
