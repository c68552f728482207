"""Where the icon, the theme and other fixed files are, in a checkout or an installed wheel."""

from pathlib import Path

RESOURCES = Path(__file__).resolve().parents[1] / "resources"
