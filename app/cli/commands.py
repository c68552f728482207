"""What `s2flow mask`, `edit`, `sample` and `check` do. They refuse before the models load."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import s2flow_core
from s2flow_core import Edit, EditError, FileError, Project, saved_sliders
from s2flow_core.destination import check_destination
from s2flow_core.document.archive import check_project
from s2flow_core.document.mask_owner import find_owner
from s2flow_core.document.project import PROJECT_SUFFIX
from s2flow_core.masks.files import MASK_SUFFIXES, align_mask, read_mask
from s2flow_core.models.outside import Progress
from s2flow_core.photo.encode import WRITE_SUFFIXES
from s2flow_core.photo.photo import read_photo
from s2flow_core.terminal import progress_bar

from .batch import expanded, run_batch

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import ParsedFace


def run_mask(options: Namespace) -> int:
    output = Path(options.output)
    _check_output(output, options.force, MASK_SUFFIXES)
    photo = read_photo(options.photo)
    photo.check_not_own_file(output)
    with progress_bar() as progress:
        parsed = load_editor(options, progress).parse(photo, options.face)
    parsed.write_mask(output)
    if note := _choice_of_face(parsed, options.face):
        print(f"s2flow: {note}", file=sys.stderr)
    return 0


def run_sample(options: Namespace) -> int:
    output = Path(options.output)
    _check_output(output, options.force)
    mask = align_mask(read_mask(options.mask).labels) if options.mask else None
    with progress_bar() as progress:
        editor = load_editor(options, progress)
        editor.export(editor.sample(options.seed, mask), Edit(), output)
    return 0


def run_check(options: Namespace) -> int:
    with progress_bar() as progress:
        editor = load_editor(options, progress)
        check = editor.first_check or editor.self_check(progress)
    print(f"{editor.models.name} on {editor.device}. {check}")
    return not check.passed


def run_edit(options: Namespace) -> int:
    editing, output = _Editing(options), Path(options.output)
    photos = expanded(options.photos)
    if len(photos) > 1 or output.is_dir() or options.output.endswith(("/", os.sep)):
        return run_batch(photos, output, options.format, editing.write)
    if options.format:
        raise EditError("--format is for a folder. A file's format follows its name.")
    if note := editing.write(photos[0], output):
        print(f"s2flow: {note}", file=sys.stderr)
    return 0


class _Editing:
    """One edit for any number of photos and projects, with the models loaded once."""

    def __init__(self, options: Namespace) -> None:
        self._options = options
        own = saved_sliders()
        self._set = Edit(
            style={name: value for name, value in options.set if name not in own},
            custom={own[name]: value for name, value in options.set if name in own},
        )
        self._mask = read_mask(options.mask) if options.mask else None

    def write(self, source: Path, output: Path) -> str:
        """Returns what the user should know of it, if anything."""
        options, note = self._options, ""
        _check_output(output, options.force)
        with progress_bar() as progress:
            if source.suffix.lower() == PROJECT_SUFFIX:
                project = self._from_project(source, progress)
            else:
                photo = read_photo(source)
                photo.check_not_own_file(output)
                project = self._edited(Project(photo), progress)
                if not (self._mask and self._mask.size == photo.size):  # which chooses its own
                    note = _choice_of_face(project.current.portrait, options.face)
            _check_output(output, options.force)  # fitting is slow, and it may have appeared
            self._editor.export_project(
                project,
                output,
                progress=progress,
                keep_location=options.keep_location,
                keep_metadata=options.keep_metadata,
            )
        return note

    @cached_property
    def _editor(self) -> Editor:
        with progress_bar() as progress:
            return load_editor(self._options, progress)

    def _from_project(self, path: Path, progress: Progress) -> Project:
        if self._options.face is not None:
            raise EditError("A project has its own faces, so --face does not apply to it.")
        check_project(path)
        return self._edited(self._editor.open_project(path, progress), progress)

    def _edited(self, project: Project, progress: Progress) -> Project:
        """With the options applied to one face, which is added if need be."""
        editor, number, mask = self._editor, self._options.face, self._mask
        if mask:
            parsed, mask = find_owner(editor, project, mask, number)
        else:
            parsed = (
                project.current.portrait if project.faces else editor.parse(project.photo, number)
            )
        index = next((i for i, (each, _) in enumerate(project.faces) if each is parsed), None)
        edit = Edit() if index is None else project.faces[index].edit
        if mask:
            edit = parsed.edit_with(mask, edit)
        if self._options.set:
            style, custom = {**edit.style, **self._set.style}, {**edit.custom, **self._set.custom}
            edit = replace(edit, style=style, custom=custom)
        if index is None:
            return project.with_face(len(project.faces), editor.fit(parsed, progress), edit)
        return project.with_face(index, project.faces[index].portrait, edit)


def load_editor(options: Namespace, progress: Progress) -> Editor:
    return s2flow_core.Editor(options.weights, options.device, progress, options.models)


def _check_output(path: Path, force: bool, suffixes: tuple[str, ...] = WRITE_SUFFIXES) -> None:
    check_destination(path, suffixes)
    if path.exists() and not force:
        raise FileError(f"{path} exists. Choose another name, or replace it with --force.")


def _choice_of_face(parsed: ParsedFace, asked: int | None) -> str:
    if parsed.face_count == 1 or asked is not None:
        return ""
    return (
        f"used the largest of {parsed.face_count} faces, number {parsed.face_number} "
        "from the left. Choose another with --face N."
    )
