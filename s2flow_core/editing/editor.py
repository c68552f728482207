"""The Editor, which the window, the command line and Python programs all call."""

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from ..errors import EditError, ModelError, NoFaceError
from ..labels import MASK_SIDE
from ..models.compact import CompactModels, pixels_of
from ..models.devices import choose_device
from ..models.outside import DETECTOR_FILE, GENERATOR_WHEEL, Progress, find_detector, no_progress
from ..models.trained import TRAINED_FILES
from ..nets.mobile_stylegan import LATENT_SIZE, as_rows, flow_row
from ..photo.face import Face
from ..photo.locate import align, find_faces
from ..photo.photo import Photo, StrPath, check_destination, read_photo, write_photo
from .edit import Edit, checked_mask
from .fields import resized
from .hair import find_hair
from .invert import invert
from .portrait import CROP_SIDE, ParsedFace, Portrait
from .refine import refine_layout
from .render import Rendering, render

Quality = Literal["preview", "final"]

_TRUNCATION = 0.7


class Editor:
    """Loads the models once. Use one Editor from one thread at a time.

    A `progress` callback is given a message and a fraction, and may raise to cancel the call.
    """

    def __init__(
        self,
        weights: StrPath | None = None,
        device: str | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self._folder = None if weights is None else _checked_folder(Path(weights))
        self.models = CompactModels(self._folder, choose_device(device), progress)
        self._last_final: tuple[Portrait, Edit, Rendering] | None = None

    @property
    def device(self) -> str:
        return str(self.models.device)

    def open(
        self, path: StrPath, face: int | None = None, progress: Progress = no_progress
    ) -> Portrait:
        """Faces are numbered from 1, left to right. The default is the largest."""
        photo = read_photo(path)
        progress("Finding the face", 0)
        return self.fit(self.parse(photo, face), progress)

    @torch.no_grad()
    def parse(self, photo: Photo, face: int | None = None) -> ParsedFace:
        """The quick half of `open`."""
        faces = find_faces(photo.pixels, self.models.parse, self._detector)
        if not faces:
            raise NoFaceError(f"No face found in {photo.path}.")
        number = 1 + faces.index(max(faces, key=lambda f: f.side)) if face is None else face
        if not 1 <= number <= len(faces):
            found = "only face 1" if len(faces) == 1 else f"faces 1 to {len(faces)}"
            if self._detector is None:
                found += f" (finding more takes {DETECTOR_FILE}, which could not be downloaded)"
            raise NoFaceError(f"There is no face {number} in {photo.path}: found {found}.")
        aligned = align(photo.pixels, faces[number - 1], self.models.parse)
        return self._parsed(photo, aligned, number, len(faces))

    @torch.no_grad()
    def fit(self, parsed: ParsedFace, progress: Progress = no_progress) -> Portrait:
        """The slow half of `open`."""
        on_step = partial(progress, "Fitting the face")
        return self._portrait(parsed, invert(self.models, parsed.crop, parsed.mask, on_step))

    @torch.no_grad()
    def sample(self, seed: int = 0, mask: np.ndarray | None = None) -> Portrait:
        """A new face, optionally in the shape of a mask."""
        if not 0 <= seed < 2**32:
            raise EditError(f"A seed must be from 0 to {2**32 - 1}, not {seed}.")
        models = self.models
        noise = models.tensor(np.random.RandomState(seed).randn(LATENT_SIZE).astype(np.float32))
        if mask is None:
            latent = as_rows(models.generator.sample(noise, _TRUNCATION))
        else:
            mask = checked_mask(mask)
            latent = as_rows(models.flow.decode(_TRUNCATION * noise, models.embed(mask)))
            latent = refine_layout(models, latent, mask)
        photo = Photo(pixels_of(models.generator(latent)))
        return self._portrait(self._parsed(photo, Face.filling(CROP_SIDE), 1, 1), latent)

    def render(
        self,
        portrait: Portrait,
        edit: Edit,
        quality: Quality = "final",
        progress: Progress = no_progress,
    ) -> np.ndarray:
        """The aligned crop with the edit in it, as RGB bytes: 512 px in preview, 1024 px final."""
        if quality not in ("preview", "final"):
            raise EditError(f"Quality must be 'preview' or 'final', not {quality!r}.")
        return self._render(portrait, edit, quality == "final", progress).crop.copy()

    def compose(
        self, portrait: Portrait, edit: Edit, progress: Progress = no_progress
    ) -> np.ndarray:
        """The whole photo with the edit in it, as RGB bytes."""
        pixels = portrait.photo.pixels.copy()
        for change in self._render(portrait, edit, True, progress).changes:
            pixels = change.onto_photo(pixels)
        return pixels

    def export(
        self, portrait: Portrait, edit: Edit, path: StrPath, progress: Progress = no_progress
    ) -> None:
        """Write the whole photo with the edit in it. The photo's own file is never replaced."""
        check_destination(Path(path))
        portrait.photo.check_not_own_file(Path(path))
        write_photo(replace(portrait.photo, pixels=self.compose(portrait, edit, progress)), path)

    @cached_property
    def _detector(self) -> Path | None:
        return find_detector(self._folder)

    def _parsed(self, photo: Photo, face: Face, number: int, count: int) -> ParsedFace:
        crop = face.crop(photo.pixels, CROP_SIDE)
        crop.flags.writeable = False
        mask = checked_mask(self.models.parse(resized(crop, MASK_SIDE)))
        return ParsedFace(photo, face, number, count, crop, mask)

    def _portrait(self, parsed: ParsedFace, latent: Tensor) -> Portrait:
        models = self.models
        code = models.embed(parsed.mask)
        style = models.flow.encode(flow_row(latent), code)
        return Portrait(
            **vars(parsed),
            latent=latent,
            style=style,
            decoded=models.flow.decode(style, code),
            sketch=models.sketch(latent),
            render=models.synthesise(latent),
            hair=find_hair(models, parsed.photo.pixels, parsed.face, parsed.mask),
        )

    @torch.no_grad()
    def _render(self, portrait: Portrait, edit: Edit, final: bool, progress: Progress) -> Rendering:
        if final and self._last_final and self._last_final[:2] == (portrait, edit):
            return self._last_final[2]  # exporting what is on screen need not render it again
        rendering = render(self.models, portrait, edit, final, partial(progress, "Rendering"))
        if final:
            self._last_final = portrait, edit, rendering
        return rendering


def _checked_folder(folder: Path) -> Path:
    if not folder.is_dir():
        raise ModelError(f"The weights folder {folder} does not exist.")
    if not any(
        (folder / name).exists() for name in (*TRAINED_FILES, GENERATOR_WHEEL, DETECTOR_FILE)
    ):
        raise ModelError(
            f"{folder} holds no trained weights, {GENERATOR_WHEEL} or {DETECTOR_FILE}."
        )
    return folder
