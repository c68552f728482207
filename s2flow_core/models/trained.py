"""The folder of weights that this project trains."""

from pathlib import Path

from ..shipped import WEIGHTS

TRAINED_FILES = tuple(
    f"{name}.safetensors" for name in ("parser", "readout", "encoder", "flow", "sliders")
)
# These work with any set.
SHARED_FILES = tuple(
    f"{name}.safetensors"
    for name in (
        "steps",
        "beardprobe",
        "directions",
        "ageestimator",
        "segmenter",
        "detector",
        "matting",
    )
)


def file_of(network: type) -> str:
    return f"{network.__name__.lower()}.safetensors"


def trained_folder(folder: Path | None) -> Path:
    """The user's folder if it has any trained file, since they only work as a set."""
    if folder and any((folder / name).exists() for name in TRAINED_FILES):
        return folder
    return WEIGHTS


def own_or_shipped(folder: Path | None, name: str) -> Path:
    """For the files that work with any set."""
    return folder / name if folder and (folder / name).exists() else WEIGHTS / name
