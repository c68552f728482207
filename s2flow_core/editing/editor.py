"""The Editor, which the window, the command line and Python programs all call."""

from functools import cached_property, partial
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from ..destination import check_destination
from ..errors import EditError, NoFaceError
from ..labels import CROP_SIDE
from ..models.compact import CompactModels, pixels_of
from ..models.devices import choose_device
from ..models.outside import DETECTOR_FILE, Progress, checked_folder, find_detector, no_progress
from ..nets.mobile_stylegan import as_rows
from ..photo.face import Face
from ..photo.locate import align, find_faces
from ..photo.photo import Photo, StrPath, read_photo
from ..project import exports
from ..project.archive import read_project, write_project
from ..project.project import PROJECT_SUFFIX, EditedFace, Project
from .edit import Edit, checked_mask
from .gallery import TRUNCATION, Sample, faces_with, noise_from, styles_for
from .invert import invert
from .locks import restore_locked
from .portrait import ParsedFace, Portrait, make_portrait, parse_face
from .refine import refine_layout
from .render import Rendering
from .renderings import Renderings

Quality = Literal["preview", "final"]
Point = tuple[float, float]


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
        self._folder = None if weights is None else checked_folder(Path(weights))
        self.models = CompactModels(self._folder, choose_device(device), progress)
        self._renderings = Renderings(self.models)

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

    def open_at(
        self,
        photo: StrPath | Photo,
        eyes: tuple[Point, Point],
        mouth: Point,
        progress: Progress = no_progress,
    ) -> Portrait:
        """A face placed by hand, by the (x, y) of its eyes and mouth in the upright photo."""
        photo = photo if isinstance(photo, Photo) else read_photo(photo)
        face = Face.from_points(complex(*eyes[0]), complex(*eyes[1]), complex(*mouth))
        face.check_fits(photo.size)
        return self.fit(parse_face(self.models, photo, face), progress)

    def find_faces(self, photo: Photo) -> list[Face]:
        """From left to right."""
        return find_faces(photo.pixels, self.models.parse, self._detector)

    def parse(
        self, photo: Photo, face: int | None = None, faces: list[Face] | None = None
    ) -> ParsedFace:
        """The quick half of `open`. `faces` saves finding them again."""
        faces = self.find_faces(photo) if faces is None else faces
        name = photo.path or "the picture"
        if not faces:
            raise NoFaceError(f"No face found in {name}.")
        number = 1 + faces.index(max(faces, key=lambda f: f.side)) if face is None else face
        if not 1 <= number <= len(faces):
            found = "only face 1" if len(faces) == 1 else f"faces 1 to {len(faces)}"
            if self._detector is None:
                found += f" (finding more takes {DETECTOR_FILE}, which could not be downloaded)"
            raise NoFaceError(f"There is no face {number} in {name}: found {found}.")
        aligned = align(photo.pixels, faces[number - 1], self.models.parse)
        return parse_face(self.models, photo, aligned, number, len(faces))

    @torch.no_grad()
    def fit(self, parsed: ParsedFace, progress: Progress = no_progress) -> Portrait:
        """The slow half of `open`."""
        latent = invert(
            self.models, parsed.crop, parsed.mask, partial(progress, "Fitting the face")
        )
        return make_portrait(self.models, parsed, latent)

    @torch.no_grad()
    def sample(self, seed: int = 0, mask: np.ndarray | None = None) -> Portrait:
        """A new face, optionally in the shape of a mask."""
        models = self.models
        noise = next(noise_from(models, seed))
        if mask is None:
            latent = as_rows(models.generator.sample(noise, TRUNCATION))
        else:
            mask = checked_mask(mask)
            latent = as_rows(models.flow.decode(TRUNCATION * noise, models.embed(mask)))
            latent = refine_layout(models, latent, mask)
        photo = Photo(pixels_of(models.generator(latent)))
        return make_portrait(models, parse_face(models, photo, Face.filling(CROP_SIDE)), latent)

    def styles(
        self, mask: np.ndarray, seed: int = 0, count: int = 9, progress: Progress = no_progress
    ) -> list[Sample]:
        """New looks for a mask."""
        return styles_for(
            self.models, checked_mask(mask), seed, count, partial(progress, "Generating")
        )

    def gallery(
        self,
        part: str,
        mask: np.ndarray,
        seed: int = 0,
        count: int = 9,
        progress: Progress = no_progress,
    ) -> list[Sample]:
        """Generated faces whose part would suit a mask's pose."""
        return faces_with(
            self.models, part, checked_mask(mask), seed, count, partial(progress, "Generating")
        )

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
        return self._render(portrait, edit, progress, quality == "final").crop.copy()

    def compose(
        self, portrait: Portrait, edit: Edit, progress: Progress = no_progress
    ) -> np.ndarray:
        """The whole photo with the edit in it, as RGB bytes."""
        return self.compose_project(Project.of((portrait, edit)), progress)

    def export(
        self,
        portrait: Portrait,
        edit: Edit,
        path: StrPath,
        progress: Progress = no_progress,
        *,
        keep_location: bool = False,
    ) -> None:
        """Write the whole photo with the edit in it. The photo's own file is never replaced."""
        self.export_project(
            Project.of((portrait, edit)), path, progress=progress, keep_location=keep_location
        )

    def compose_project(self, project: Project, progress: Progress = no_progress) -> np.ndarray:
        pixels = project.photo.pixels.copy()
        for portrait, edit in project.faces:
            before = pixels
            for change in self._render(portrait, edit, progress).changes:
                pixels = change.onto_photo(pixels)
            pixels = restore_locked(pixels, before, edit.locked, portrait.face)
        return pixels

    def export_project(
        self,
        project: Project,
        path: StrPath,
        kind: exports.Kind = "photo",
        progress: Progress = no_progress,
        *,
        keep_location: bool = False,
    ) -> None:
        compose = partial(self.compose_project, project, progress)
        exports.export(project, Path(path), kind, compose, keep_location)

    def save_project(
        self, project: Project, path: StrPath, progress: Progress = no_progress
    ) -> None:
        check_destination(Path(path), (PROJECT_SUFFIX,))
        latents = (self._render(*face, progress).refined for face in project.faces)
        refined = {
            i: latent[0].cpu().numpy() for i, latent in enumerate(latents) if latent is not None
        }
        write_project(project, Path(path), refined)

    def open_project(self, path: StrPath, progress: Progress = no_progress) -> Project:
        """Nothing is fitted again. Edits are refined again only if the weights have changed."""
        models, stored, faces = self.models, read_project(Path(path)), []
        for index, (face, number, among, mask, fitted, refined, edit) in enumerate(stored.faces):
            progress("Opening the project", index / len(stored.faces))
            parsed = parse_face(models, stored.photo, face, number, among, mask)
            portrait = make_portrait(models, parsed, models.tensor(fitted).float())
            if refined is not None and stored.weights == portrait.weights:
                self._renderings.remember(portrait, edit, models.tensor(refined).float())
            faces.append(EditedFace(portrait, edit))
        return Project(stored.photo, tuple(faces), stored.active)

    @cached_property
    def _detector(self) -> Path | None:
        return find_detector(self._folder)

    def _render(
        self, portrait: Portrait, edit: Edit, progress: Progress, final: bool = True
    ) -> Rendering:
        return self._renderings.get(portrait, edit, final, partial(progress, "Rendering"))
