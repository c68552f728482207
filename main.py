"""Starts S²-Flow, as the `s2flow` command does."""

import sys

from app.cli import main

if __name__ == "__main__":
    sys.exit(main())
