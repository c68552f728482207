"""The .s2flow file: a zip of JSON, PNG and safetensors. docs/projects.md is its specification."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ..atomic import replacing
from ..editing.edit import Edit, Look, checked_mask
from ..errors import FileError
from ..photo.face import Face
from ..photo.photo import Photo, check_destination, decode_photo, reason_for
from .project import PROJECT_SUFFIX, Project

FORMAT = 1
_MODEL_SET = "compact"
_MAX_FACES = 100
_MAX_PHOTO_BYTES, _MAX_OTHER_BYTES = 2**30, 2**20
_LATENT_SHAPE = (18, 512)
_EDIT_LAYERS = ("mask", "corrected", "locked")


class StoredFace(NamedTuple):
    face: Face
    number: int
    among: int
    parsed: np.ndarray
    fitted: np.ndarray
    refined: np.ndarray | None
    edit: Edit


class Stored(NamedTuple):
    photo: Photo
    faces: list[StoredFace]
    active: int
    weights: str


def write_project(
    project: Project, path: Path, refined: Mapping[int, np.ndarray] | None = None
) -> None:
    """It needs no models, so any thread may call it. `refined` has latents by face index."""
    check_destination(path, (PROJECT_SUFFIX,))
    members, entries = {"photo.png": project.photo.png}, []
    for index, (portrait, edit) in enumerate(project.faces):
        latents = {
            "fitted": portrait.latent[0].cpu().numpy(),
            "refined": (refined or {}).get(index),
        }
        layers = {"parsed": portrait.mask} | {name: getattr(edit, name) for name in _EDIT_LAYERS}
        if edit.look:
            latents["look"], layers["look"] = edit.look.w, edit.look.mask
        members[f"faces/{index}/latents.safetensors"] = save(
            {name: np.ascontiguousarray(v) for name, v in latents.items() if v is not None}
        )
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
                "strength": edit.strength,
            }
        )
    manifest = {
        "format": FORMAT,
        "models": _MODEL_SET,
        "weights": project.current.portrait.weights,
        "active": project.active,
        "faces": entries,
    }
    try:
        with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            archive.writestr("project.json", json.dumps(manifest, indent=2))
            for name, content in members.items():
                archive.writestr(name, content)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {reason_for(error)}.") from error


def read_project(path: Path) -> Stored:
    """All of it or an error. Members are read by name into memory, never extracted."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(_read(archive, "project.json"))
            if manifest["format"] != FORMAT or manifest["models"] != _MODEL_SET:
                raise FileError(f"{path} was saved by a newer S²-Flow. Upgrade to open it.")
            entries, active = manifest["faces"], int(manifest["active"])
            if not 0 <= active < len(entries) <= _MAX_FACES:
                raise ValueError(f"it must have 1 to {_MAX_FACES} faces, one of them active")
            photo = decode_photo(io.BytesIO(_read(archive, "photo.png", _MAX_PHOTO_BYTES)), path)
            faces = [_face(archive, f"faces/{i}", entry, photo) for i, entry in enumerate(entries)]
            return Stored(photo, faces, active, str(manifest["weights"]))
    except FileNotFoundError as error:
        raise FileError(f"Cannot read {path}: {reason_for(error)}.") from error
    except (
        *(OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError, SafetensorError),
        *(KeyError, TypeError, ValueError, AttributeError, OverflowError),
    ) as error:
        raise FileError(f"{path} is damaged or is not a project: {reason_for(error)}.") from error


def _read(archive: zipfile.ZipFile, name: str, limit: int = _MAX_OTHER_BYTES) -> bytes:
    if archive.getinfo(name).file_size > limit:
        raise ValueError(f"{name} is larger than {limit >> 20} MiB")
    return archive.read(name)


def _face(archive: zipfile.ZipFile, folder: str, entry: dict[str, Any], photo: Photo) -> StoredFace:
    def layer(name: str) -> np.ndarray:
        with Image.open(
            io.BytesIO(_read(archive, f"{folder}/{name}.png")), formats=["PNG"]
        ) as image:
            if image.size != (512, 512):
                raise ValueError(f"{folder}/{name}.png is not 512×512")
            return np.asarray(image)

    layers = {name: layer(name) for name in entry["layers"]}
    latents = load(_read(archive, f"{folder}/latents.safetensors"))
    for name in ("fitted", "refined"):
        if name in latents and not (
            latents[name].shape == _LATENT_SHAPE and np.isfinite(latents[name]).all()
        ):
            raise ValueError(f"the {name} latent is not 18×512 numbers")
    face = Face(complex(*entry["centre"]), complex(*entry["reach"]))
    face.check_fits(photo.size)
    edit = Edit(
        style=entry["style"],
        strength=entry["strength"],
        look=Look(latents["look"], layers["look"]) if "look" in layers else None,
        **{name: layers.get(name) for name in _EDIT_LAYERS},
    )
    number, among, parsed = (
        int(entry["number"]),
        int(entry["among"]),
        checked_mask(layers["parsed"]),
    )
    return StoredFace(face, number, among, parsed, latents["fitted"], latents.get("refined"), edit)
