"""Where the folders that come with the program are."""

from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]
# A wheel renames them, since `weights` would collide with other packages.
_PREFIX = "s2flow_" if (_ROOT / "s2flow_weights").is_dir() else ""

RESOURCES = _ROOT / f"{_PREFIX}resources"
WEIGHTS = _ROOT / f"{_PREFIX}weights"
