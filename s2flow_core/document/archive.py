"""The .s2flow file: a zip of JSON, PNG and safetensors. docs/projects.md is its specification."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ..destination import writing
from ..errors import FileError, reason_for
from ..labels import MASK_SIDE, WIDE_SIDE
from ..masks.checks import checked_mask
from ..named_files import Json
from ..photo.decode import MAX_BYTES, open_header, reading
from ..photo.encode import JpegQuality
from ..photo.face import Face, Size
from ..photo.photo import Photo, decode_photo
from .edit import Edit
from .members import MANIFEST, Members, check_size, check_sizes, png_of
from .portrait import Fit, Portrait, Tuning
from .project import PROJECT_SUFFIX, Project, Snapshot
from .stored_edits import EditReader, EditWriter

FORMAT = 5
_MAX_FACES, _MAX_SNAPSHOTS = 100, 500
_MAX_BYTES_A_PIXEL, _MAX_METADATA_BYTES = 9, 2**26
_LATENT_SHAPE = (18, 512)


class StoredFace(NamedTuple):
    face: Face
    number: int
    among: int
    parsed: tuple[np.ndarray, np.ndarray | None]  # the labels, and from format 4 `foreign`
    fitted: np.ndarray
    generator: str | None  # the one that `fitted` is for
    tuning: Tuning | None
    edit: Edit


class Stored(NamedTuple):
    photo: Photo
    faces: list[StoredFace]
    active: int
    snapshots: tuple[Snapshot, ...]


def write_project(project: Project, path: Path, keep_metadata: bool = False) -> None:
    """It needs no models, so any thread may call it. It refuses what reading would."""
    with writing(path, (PROJECT_SUFFIX,)) as file, zipfile.ZipFile(file, "w") as archive:
        source, quality, edits = project.photo, project.photo.quality, EditWriter()
        _check_counts(len(project.faces), project.active, len(project.snapshots))
        suffix, photo = source.encoded(source.metadata) if keep_metadata else source.lossless
        # The worker may be tuning a face meanwhile, so each fit is read once.
        faces = [(portrait, portrait.fit, edit) for portrait, edit in project.faces]
        manifest = {
            "format": FORMAT,
            "photo": f"photo{suffix}",
            "jpeg": quality and vars(quality),
            "active": int(project.active),
            "faces": [_face_entry(x, fit) | {"edit": edits.entry(edit)} for x, fit, edit in faces],
            "snapshots": [
                {"name": name, "face": int(face), "edit": edits.entry(edit)}
                for name, face, edit in project.snapshots
            ],
        }
        _check_manifest(manifest, source.size)
        members = {MANIFEST: json.dumps(manifest, indent=1).encode(), f"photo{suffix}": photo}
        for index, (portrait, fit, _) in enumerate(faces):
            members |= {f"faces/{index}/{k}": v for k, v in _face_members(portrait, fit).items()}
        members |= edits.members
        _check_members({k: len(v) for k, v in members.items()}, f"photo{suffix}", source.size)
        for name, content in members.items():
            archive.writestr(name, content)


def check_project(path: Path) -> None:
    """Refuses a file that is past the limits, with no pixel decoded."""
    with _opened(path):
        pass


def read_project(path: Path) -> Stored:
    """All of it or an error."""
    with _opened(path) as (members, manifest):
        photo = decode_photo(io.BytesIO(members.read(manifest["photo"])), path)
        if (quality := manifest.get("jpeg")) is not None:
            photo = replace(photo, quality=JpegQuality(**quality))
        edits = EditReader(members)
        faces = [_face(members, edits, manifest, i) for i in range(len(manifest["faces"]))]
        snapshots = tuple(
            Snapshot(each["name"], int(each["face"]), edits.edit(each["edit"]))
            for each in manifest["snapshots"]
        )
        return Stored(photo, faces, int(manifest["active"]), snapshots)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Members, Json]]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = Members(archive)
            manifest = {"photo": "photo.png", "snapshots": []} | members.json(MANIFEST)
            if manifest["format"] not in range(1, FORMAT + 1):
                raise FileError(f"{path} was saved by a newer S²-Flow. Upgrade to open it.")
            _check_counts(len(manifest["faces"]), manifest["active"], len(manifest["snapshots"]))
            start = members.read(manifest["photo"], first=_MAX_METADATA_BYTES)
            with reading(path):
                size = open_header(io.BytesIO(start)).size
            _check_manifest(manifest, size)
            _check_members(members.sizes, manifest["photo"], size)
            yield members, manifest
    except (FileNotFoundError, PermissionError, MemoryError) as error:
        raise FileError(f"Cannot read {path}: {reason_for(error)}.") from error
    except (
        *(OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError, SafetensorError),
        *(KeyError, TypeError, ValueError, AttributeError, OverflowError, SyntaxError),
        Image.DecompressionBombError,
    ) as error:
        raise FileError(f"{path} is damaged or is not a project: {reason_for(error)}.") from error


def _check_counts(faces: int, active: int, snapshots: int) -> None:
    if not 0 <= int(active) < faces <= _MAX_FACES:
        raise ValueError(f"it must have 1 to {_MAX_FACES} faces, one of them active")
    if snapshots > _MAX_SNAPSHOTS:
        raise ValueError(f"it is past the limit of {_MAX_SNAPSHOTS} snapshots")


def _check_manifest(manifest: Json, size: Size) -> None:
    for entry in manifest["faces"]:
        _framing(entry).check_fits(size)
    for each in manifest["snapshots"]:
        if not isinstance(each["name"], str) or each["face"] not in range(len(manifest["faces"])):
            raise ValueError("a snapshot must have a name, and be of one of its faces")


def _check_members(sizes: dict[str, int], photo: str, size: Size) -> None:
    most = _MAX_BYTES_A_PIXEL * size[0] * size[1] + _MAX_METADATA_BYTES
    check_size(photo, sizes[photo], min(most, MAX_BYTES))
    check_sizes({name: length for name, length in sizes.items() if name != photo})


def _face_entry(portrait: Portrait, fit: Fit) -> Json:
    centre, reach = portrait.face.centre, portrait.face.reach
    return {
        "centre": [float(centre.real), float(centre.imag)],
        "reach": [float(reach.real), float(reach.imag)],
        "number": portrait.face_number,
        "among": portrait.face_count,
        "generator": fit.generator,
        "tuned": fit.tuning is not None,
    }


def _face_members(portrait: Portrait, fit: Fit) -> dict[str, bytes]:
    _check_fit(fit.latent, fit.tuning)
    members = {
        "parsed.png": png_of(portrait.wide_mask),
        "foreign.png": png_of(portrait.foreign),
        "latents.safetensors": save({"fitted": np.ascontiguousarray(fit.latent)}),
    }
    return members | ({} if fit.tuning is None else {"tuning.safetensors": save(dict(fit.tuning))})


def _framing(entry: Json) -> Face:
    return Face(complex(*entry["centre"]), complex(*entry["reach"]))


def _face(members: Members, edits: EditReader, manifest: Json, index: int) -> StoredFace:
    entry, folder = manifest["faces"][index], f"faces/{index}"
    latents = load(members.read(f"{folder}/latents.safetensors"))
    tuning = load(members.read(f"{folder}/tuning.safetensors")) if entry.get("tuned") else None
    _check_fit(latents["fitted"], tuning)
    if manifest["format"] < 5:
        own = {each["name"] for face in manifest["faces"] for each in face.get("custom", ())}
        edit = edits.early_edit(entry, folder, latents.get("look"), own)
    else:
        edit = edits.edit(entry["edit"])
    is_wide = manifest["format"] >= 4

    def labels(name: str) -> np.ndarray:
        side = WIDE_SIDE if is_wide else MASK_SIDE
        return checked_mask(members.mask(f"{folder}/{name}.png"), (side,))

    return StoredFace(
        _framing(entry),
        int(entry["number"]),
        int(entry["among"]),
        (labels("parsed"), labels("foreign") if is_wide else None),
        latents["fitted"],
        entry.get("generator", "compact"),
        tuning,
        edit,
    )


def _check_fit(latent: np.ndarray, tuning: Tuning | None) -> None:
    if latent.shape != _LATENT_SHAPE or not np.isfinite(latent).all():
        raise ValueError("the fitted latent is not 18×512 numbers")
    if not all(x.dtype == np.float16 and np.isfinite(x).all() for x in (tuning or {}).values()):
        raise ValueError("a face's tuning is not finite half-precision numbers")
