"""The Editor, which the window, the command line and Python programs all call."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from .document import exports
from .document.archive import read_project, write_project
from .document.edit import Edit, Look
from .document.entries import entries_of
from .document.portrait import ParsedFace, Portrait
from .document.project import EditedFace, Project
from .errors import EditError, FileError, ModelError, NoFaceError
from .gallery import TRUNCATION, Sample, faces_with, noise_from, styles_for
from .imageops.filters import resized
from .inversion.encode import fit_of, generated_portrait, guess, parse_face
from .inversion.invert import invert
from .inversion.tune import suits
from .masks.borrowing import BorrowedPart
from .masks.checks import checked_mask
from .models.devices import choose_device, make_repeatable
from .models.model_set import ModelSet
from .models.outside import Progress, checked_folder, no_progress
from .models.stylegan2_files import MODEL_SETS, check_record, default_models
from .nets.latent import as_rows
from .photo.face import Face
from .photo.locate import align, find_faces
from .photo.photo import Photo, StrPath, read_photo
from .photo.toning import toned
from .render.cache import RenderCache
from .render.latent import fitted_to_layout
from .render.protection import protected
from .self_check import Check, self_check
from .sliders.custom import CustomSlider
from .sliders.maker import make_slider

Quality = Literal["preview", "final"]
Point = tuple[float, float]

log = logging.getLogger(__name__)


class Editor:
    """Loads the models once. Use one Editor from one thread at a time.

    A `progress` callback is given a message and a fraction, and may raise to cancel the call.
    """

    def __init__(
        self,
        weights: StrPath | None = None,
        device: str | None = None,
        progress: Progress = no_progress,
        models: str | None = None,
    ) -> None:
        self._folder = None if weights is None else checked_folder(Path(weights))
        chosen = choose_device(device)
        make_repeatable()
        if models not in (None, *MODEL_SETS):
            raise ModelError(f"There is no model set {models!r}; choose {' or '.join(MODEL_SETS)}.")
        name = models or default_models(self._folder, chosen.type)
        self.models = ModelSet(name, self._folder, chosen, progress)
        self._cache = RenderCache(self.models)
        self.first_check: Check | None = None  # of a set that had not been checked before
        if name == "stylegan2" and not check_record(self._folder).exists():
            self.first_check = self.self_check(progress)
            if not self.first_check.passed:
                log.warning("%s", self.first_check)

    @property
    def device(self) -> str:
        return str(self.models.device)

    def self_check(self, progress: Progress = no_progress) -> Check:
        """On CUDA the stylegan2 set is the default for as long as its last check has passed."""
        check = self_check(self.models, progress)
        if self.models.name == "stylegan2":
            check.record(check_record(self._folder))
        return check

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
        return find_faces(photo.pixels, self.models.detect, self.models.parse)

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
            raise NoFaceError(f"There is no face {number} in {name}: found {found}.")
        aligned = align(photo.pixels, faces[number - 1], self.models.parse)
        others = faces[: number - 1] + faces[number:]
        return parse_face(self.models, photo, aligned, number, len(faces), others)

    @torch.no_grad()
    def guess(self, parsed: ParsedFace) -> Portrait:
        """A portrait that can be edited at once. It is fitted when a final render needs that."""
        return parsed.with_fit(guess(self.models, parsed))

    def fit(self, parsed: ParsedFace, progress: Progress = no_progress) -> Portrait:
        """The slow half of `open`."""
        portrait = self.guess(parsed)
        self._cache.finish_fit(portrait, progress)
        return portrait

    def prepare(self, portrait: Portrait, progress: Progress = no_progress) -> None:
        """Does now what its first stroke or slider would otherwise wait for."""
        self._cache.prepare(portrait, progress)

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
            latent = fitted_to_layout(models, latent, mask, no_progress)
        return generated_portrait(models, latent)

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

    @torch.no_grad()
    def borrow(
        self,
        source: StrPath | Look,
        part: str,
        face: int | None = None,
        onto: ParsedFace | None = None,
    ) -> BorrowedPart:
        """One of the PARTS as it looks in a photo, or on a face from the gallery.

        Given the face that they go `onto`, eyes and a mouth come from the one at the same place.
        """
        if isinstance(source, Look):
            latent = as_rows(self.models.tensor(source.w))
            return generated_portrait(self.models, latent).part(part)
        faces = self.find_faces(photo := read_photo(source))
        if face is None and onto:
            face = onto.lender_among(faces, photo, part)
        return self.parse(photo, face, faces).part(part)

    @torch.no_grad()
    def make_slider(
        self, name: str, folder: StrPath, progress: Progress = no_progress
    ) -> CustomSlider:
        """From a folder of example photos, or one with `with/` and `without/` in it."""
        return make_slider(
            self.models,
            self._open_untuned,
            name,
            Path(folder),
            progress,
        )

    def render(
        self,
        portrait: Portrait,
        edit: Edit,
        quality: Quality = "final",
        progress: Progress = no_progress,
        on_draft: Callable[[np.ndarray], None] | None = None,
    ) -> np.ndarray:
        """The aligned crop with the edit in it, as RGB bytes: 512 px in preview, 1024 px final.

        `on_draft` is given a better preview while a final render is under way.
        """
        if quality not in ("preview", "final"):
            raise EditError(f"Quality must be 'preview' or 'final', not {quality!r}.")
        crop = self._cache.get(portrait, edit, quality == "final", progress, on_draft).crop
        original = resized(portrait.crop, len(crop))
        crop = toned(crop.copy(), original, portrait.photo.toning)
        return protected(crop, original, portrait, edit, portrait.face)

    def render_view(
        self,
        portrait: Portrait,
        edit: Edit,
        view: np.ndarray,
        shown: Face,
        quality: Quality = "preview",
        progress: Progress = no_progress,
    ) -> np.ndarray:
        """A view of the photo with the edit in it. `shown` frames the square at its left."""
        edited = view.copy()
        for layer in self._cache.get(portrait, edit, quality == "final", progress).layers:
            layer.onto(edited, shown)
        return protected(toned(edited, view, portrait.photo.toning), view, portrait, edit, shown)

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
        keep_metadata: bool = False,
        quality: int | None = None,
        longest_side: int | None = None,
    ) -> None:
        """Write the whole photo with the edit in it. The photo's own file is never replaced."""
        self.export_project(
            Project.of((portrait, edit)),
            path,
            progress=progress,
            keep_location=keep_location,
            keep_metadata=keep_metadata,
            quality=quality,
            longest_side=longest_side,
        )

    def compose_project(self, project: Project, progress: Progress = no_progress) -> np.ndarray:
        pixels = project.photo.pixels if project.faces else project.photo.pixels.copy()
        for portrait, edit in project.in_order:
            pixels = self._painted(pixels, portrait, edit, progress)
        return toned(pixels, project.photo.pixels, project.photo.toning)

    def export_project(
        self,
        project: Project,
        path: StrPath,
        kind: exports.Kind = "photo",
        progress: Progress = no_progress,
        *,
        keep_location: bool = False,
        keep_metadata: bool = False,
        quality: int | None = None,
        longest_side: int | None = None,
    ) -> None:
        compose = partial(self.compose_project, project, progress)
        options = keep_location, keep_metadata, quality, longest_side
        paint = partial(self._painted, progress=progress)
        exports.export(project, Path(path), kind, compose, *options, paint)

    def save_project(
        self,
        project: Project,
        path: StrPath,
        progress: Progress = no_progress,
        *,
        keep_metadata: bool = False,
    ) -> None:
        """It needs no rendering. A face that is not yet tuned is finished when it reopens."""
        progress("Saving", 0)
        write_project(project, Path(path), keep_metadata)

    def open_project(self, path: StrPath, progress: Progress = no_progress) -> Project:
        """Its faces are fitted and tuned again only for another generator."""
        models, stored, faces = self.models, read_project(Path(path)), []
        for index, saved in enumerate(stored.faces):
            progress("Opening the project", index / len(stored.faces))
            parsed = parse_face(
                models, stored.photo, saved.face, saved.number, saved.among, known=saved.parsed
            )
            if saved.generator != models.stack.identity:
                portrait = self.guess(parsed)
            elif suits(models.generator, saved.tuning or {}):
                latent = models.tensor(saved.fitted).float()
                portrait = parsed.with_fit(fit_of(models, latent, saved.tuning))
            else:
                raise FileError(f"{path} is damaged: a face's tuning is not this generator's.")
            faces.append(EditedFace(portrait, saved.edit))
        return Project(stored.photo, tuple(faces), stored.active, stored.snapshots)

    def _open_untuned(self, path: Path, progress: Progress) -> Portrait:
        """For when only the latent is wanted."""
        progress("Finding the face", 0)
        models, guessed = self.models, self.guess(self.parse(read_photo(path)))
        start = models.tensor(guessed.fit.latent)
        for done, latent in invert(models, guessed, start):  # noqa: B007
            progress("Fitting the face", done)
        return guessed.with_fit(fit_of(models, latent, None))

    def _painted(
        self, before: np.ndarray, portrait: Portrait, edit: Edit, progress: Progress
    ) -> np.ndarray:
        pixels = before.copy()
        if not entries_of(edit, portrait.wide_mask):  # so the face need not be learned
            return pixels
        for layer in self._cache.get(portrait, edit, True, progress).layers:
            layer.onto(pixels)
        return protected(pixels, before, portrait, edit)
