"""The folder of weights that this project trains."""

from pathlib import Path

SHIPPED = Path(__file__).resolve().parents[2] / "weights"
TRAINED_FILES = tuple(
    f"{name}.safetensors" for name in ("parser", "readout", "encoder", "flow", "sliders")
)


def file_of(network: type) -> str:
    return f"{network.__name__.lower()}.safetensors"


def trained_folder(folder: Path | None) -> Path:
    """The user's folder if it has any trained file, since they only work as a set."""
    if folder and any((folder / name).exists() for name in TRAINED_FILES):
        return folder
    return SHIPPED
