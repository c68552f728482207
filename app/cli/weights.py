"""What `s2flow weights` does."""

from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open

from s2flow_core import ModelError
from s2flow_core.models.outside import OUTSIDE, STYLEGAN2, RemoteAsset, State, checked_folder
from s2flow_core.models.stylegan2_files import stylegan2_source
from s2flow_core.models.trained import SHARED_FILES, TRAINED_FILES, own_or_shipped, trained_folder
from s2flow_core.terminal import progress_bar


class Row(NamedTuple):
    name: str
    state: State
    size: int
    terms: str
    path: Path

    def __str__(self) -> str:
        return f"{self.name:11}{self.state:11}{self.size / 1e6:7.1f} MB  {self.terms:16}{self.path}"


def run_weights(options: Namespace) -> int:
    folder = options.weights and checked_folder(options.weights)
    if unknown := [name for name in options.names if name not in OUTSIDE]:
        raise ModelError(f"Unknown model {unknown[0]!r}. Choose from {', '.join(OUTSIDE)}.")
    everyday = [model for model in OUTSIDE.values() if model.by_default]
    wanted = [OUTSIDE[name] for name in options.names] or everyday
    failures = (
        _download([_in_use(m, folder) for m in wanted], folder)
        if options.action == "download"
        else []
    )
    rows = rows_for(folder)
    print(*rows, sep="\n")
    if failures:
        raise ModelError(" ".join(failures))
    needed = [model.name for model in wanted]
    faults = [
        f"{row.name} is {row.state}"
        for row in rows
        if row.state != "ready" and (row.name in needed or row.name not in OUTSIDE)
    ]
    if faults and options.action != "list":
        raise ModelError(
            f"The {', the '.join(faults)}. `s2flow weights download` mends the cache; "
            "any other file must be copied or installed again."
        )
    return 0


def rows_for(folder: Path | None) -> list[Row]:
    rows = [_trained(trained_folder(folder) / file) for file in TRAINED_FILES]
    rows += [_trained(own_or_shipped(folder, name)) for name in SHARED_FILES]
    for model in OUTSIDE.values():
        state, path = _in_use(model, folder).check(folder)
        rows.append(Row(model.name, state, model.size, model.terms, path))
    return rows


def _in_use(model: RemoteAsset, folder: Path | None) -> RemoteAsset:
    return stylegan2_source(folder) if model is STYLEGAN2 else model


def _download(models: list[RemoteAsset], folder: Path | None) -> list[str]:
    failures = []
    for model in models:
        try:
            if model.check(folder)[0] != "ready":
                with progress_bar() as progress:
                    model.fetch(folder, progress)
        except ModelError as error:
            failures.append(str(error))
    return failures


def _trained(path: Path) -> Row:
    """Users train their own, so there is no hash to compare: the file must be whole."""
    state: State = "ready"
    try:
        safe_open(path, "numpy")
    except (OSError, SafetensorError):
        state = "damaged" if path.exists() else "missing"
    return Row(
        path.stem, state, path.stat().st_size if path.exists() else 0, "non-commercial", path
    )
