"""The `s2flow` command."""

from .arguments import main

__all__ = ["main"]
