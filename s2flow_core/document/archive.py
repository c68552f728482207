"""The .s2flow file: a zip of JSON, PNG and safetensors. docs/projects.md is its specification."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ..destination import writing
from ..errors import FileError, reason_for
from ..labels import MASK_SIDE, WIDE_SIDE
from ..masks.checks import checked_mask
from ..photo.decode import MAX_BYTES, open_header, reading
from ..photo.encode import JpegQuality
from ..photo.face import Face
from ..photo.photo import Photo, decode_photo
from ..sliders.custom import CustomSlider
from .edit import LAYERS, Edit, Look
from .portrait import Tuning
from .project import PROJECT_SUFFIX, Project

FORMAT = 4
_MAX_FACES = 100
_MAX_MEMBER_BYTES, _MAX_TUNING_BYTES = 2**20, 2**25
_TUNING = "tuning.safetensors"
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


def write_project(project: Project, path: Path, keep_metadata: bool = False) -> None:
    """It needs no models, so any thread may call it."""
    if len(project.faces) > _MAX_FACES:
        raise FileError(f"Cannot write {path}: a project holds {_MAX_FACES} faces at most.")
    source, quality = project.photo, project.photo.quality
    suffix, photo = source.encoded(source.metadata) if keep_metadata else source.lossless
    members, entries = {f"photo{suffix}": photo}, []
    for index, (portrait, edit) in enumerate(project.faces):
        fit = portrait.fit
        latents = {"fitted": fit.latent}
        layers = {"parsed": portrait.wide_mask, "foreign": portrait.foreign}
        layers |= {name: getattr(edit, name) for name in LAYERS}
        if edit.look:
            latents["look"], layers["look"] = edit.look.w, edit.look.mask
        members[f"faces/{index}/latents.safetensors"] = save(
            {name: np.ascontiguousarray(v) for name, v in latents.items()}
        )
        if fit.tuning is not None:
            members[f"faces/{index}/{_TUNING}"] = save(dict(fit.tuning))
        for name, layer in layers.items():
            if layer is not None:
                Image.fromarray(layer).save(png := io.BytesIO(), "PNG")
                members[f"faces/{index}/{name}.png"] = png.getvalue()
        centre, reach = portrait.face.centre, portrait.face.reach
        entries.append(
            {
                "centre": [float(centre.real), float(centre.imag)],
                "reach": [float(reach.real), float(reach.imag)],
                "number": portrait.face_number,
                "among": portrait.face_count,
                "layers": [name for name, layer in layers.items() if layer is not None],
                "style": dict(edit.style),
                "custom": [slider.to_json() | {"value": v} for slider, v in edit.custom.items()],
                "strength": edit.strength,
                "generator": fit.generator,
                "tuned": fit.tuning is not None,
            }
        )
    manifest = {
        "format": FORMAT,
        "photo": f"photo{suffix}",
        "jpeg": quality and vars(quality),
        "active": project.active,
        "faces": entries,
    }
    with writing(path, (PROJECT_SUFFIX,)) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("project.json", json.dumps(manifest, indent=2))
        for name, content in members.items():
            archive.writestr(name, content)


def check_project(path: Path) -> None:
    """Refuses a file that is past the limits, with no pixel decoded."""
    with _opened(path):
        pass


def read_project(path: Path) -> Stored:
    """All of it or an error. Members are read by name into memory, never extracted."""
    with _opened(path) as (archive, manifest):
        photo = decode_photo(io.BytesIO(_read(archive, manifest["photo"], MAX_BYTES)), path)
        if (quality := manifest.get("jpeg")) is not None:
            photo = replace(photo, quality=JpegQuality(**quality))
        entries = enumerate(manifest["faces"])
        faces = [_face(archive, f"faces/{i}", entry, photo) for i, entry in entries]
        return Stored(photo, faces, int(manifest["active"]))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = {"photo": "photo.png"} | json.loads(_read(archive, "project.json"))
            if manifest["format"] not in range(1, FORMAT + 1):
                raise FileError(f"{path} was saved by a newer S²-Flow. Upgrade to open it.")
            if not 0 <= int(manifest["active"]) < len(manifest["faces"]) <= _MAX_FACES:
                raise ValueError(f"it must have 1 to {_MAX_FACES} faces, one of them active")
            start = _read(archive, manifest["photo"], MAX_BYTES, first=_MAX_METADATA_BYTES)
            with reading(path):
                width, height = open_header(io.BytesIO(start)).size
            most = _MAX_BYTES_A_PIXEL * width * height + _MAX_METADATA_BYTES
            for name in archive.namelist():
                limit = _MAX_TUNING_BYTES if name.endswith(_TUNING) else _MAX_MEMBER_BYTES
                _check_member(archive, name, most if name == manifest["photo"] else limit)
            yield archive, manifest
    except (FileNotFoundError, PermissionError, MemoryError) as error:
        raise FileError(f"Cannot read {path}: {reason_for(error)}.") from error
    except (
        *(OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError, SafetensorError),
        *(KeyError, TypeError, ValueError, AttributeError, OverflowError, SyntaxError),
        Image.DecompressionBombError,
    ) as error:
        raise FileError(f"{path} is damaged or is not a project: {reason_for(error)}.") from error


def _check_member(archive: zipfile.ZipFile, name: str, limit: int) -> None:
    member = archive.getinfo(name)
    if member.file_size > limit:
        raise ValueError(f"{name} is larger than its limit of {limit >> 20} MiB")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is neither stored nor deflated")  # others inflate without bound


def _read(
    archive: zipfile.ZipFile, name: str, limit: int = _MAX_MEMBER_BYTES, first: int = MAX_BYTES
) -> bytes:
    _check_member(archive, name, limit)
    with archive.open(name) as file:  # a member's stated size may be less than it inflates to
        return file.read(min(first, archive.getinfo(name).file_size))


def _face(archive: zipfile.ZipFile, folder: str, entry: dict[str, Any], photo: Photo) -> StoredFace:
    def layer(name: str) -> np.ndarray:
        with Image.open(
            io.BytesIO(_read(archive, f"{folder}/{name}.png")), formats=["PNG"]
        ) as image:
            if image.size not in ((MASK_SIDE, MASK_SIDE), (WIDE_SIDE, WIDE_SIDE)):
                raise ValueError(f"{folder}/{name}.png is not of a mask's size")
            return np.asarray(image)

    layers = {name: layer(name) for name in set(entry["layers"])}
    latents = load(_read(archive, f"{folder}/latents.safetensors"))
    if latents["fitted"].shape != _LATENT_SHAPE or not np.isfinite(latents["fitted"]).all():
        raise ValueError("the fitted latent is not 18×512 numbers")
    face = Face(complex(*entry["centre"]), complex(*entry["reach"]))
    face.check_fits(photo.size)
    pictures: dict[str, Any] = {name: layers.get(name) for name in LAYERS}
    edit = Edit(
        style=entry["style"],
        custom={CustomSlider.from_json(each): each["value"] for each in entry.get("custom", ())},
        strength=entry["strength"],
        look=Look(latents["look"], layers["look"]) if "look" in layers else None,
        **pictures,
    )
    sides = (WIDE_SIDE if "foreign" in layers else MASK_SIDE,)
    foreign = checked_mask(layers["foreign"], sides) if "foreign" in layers else None
    return StoredFace(
        face,
        int(entry["number"]),
        int(entry["among"]),
        (checked_mask(layers["parsed"], sides), foreign),
        latents["fitted"],
        entry.get("generator", "compact"),
        _tuning(archive, folder) if entry.get("tuned") else None,
        edit,
    )


def _tuning(archive: zipfile.ZipFile, folder: str) -> Tuning:
    tuning = load(_read(archive, f"{folder}/{_TUNING}", _MAX_TUNING_BYTES))
    if not all(x.dtype == np.float16 and np.isfinite(x).all() for x in tuning.values()):
        raise ValueError("a face's tuning is not finite half-precision numbers")
    return tuning
