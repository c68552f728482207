"""What `s2flow edit` does. It refuses what it can before the models load."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from s2flow_core import Edit, EditError, Project, entries_of, pasted
from s2flow_core.document.archive import check_project
from s2flow_core.document.exports import LAYERED_NOTE, LAYERED_SUFFIXES, SUFFIXES, check_options
from s2flow_core.document.mask_owner import find_owner
from s2flow_core.document.project import PROJECT_SUFFIX, EditedFace
from s2flow_core.masks.files import MaskFile, read_mask
from s2flow_core.models.outside import Progress
from s2flow_core.photo.encode import LOSSY_SUFFIXES
from s2flow_core.photo.photo import read_photo
from s2flow_core.terminal import progress_bar

from .batch import expanded, run_batch
from .commands import check_output, choice_of_face, load_editor
from .settings import Lender, Settings, check_entries

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import ParsedFace


def run_edit(options: Namespace) -> int:
    output, photos = Path(options.output), expanded(options.photos)
    is_batch = len(photos) > 1 or any(path.is_dir() for path in (output, *options.photos))
    is_batch |= options.output.endswith(("/", os.sep))
    if options.format and not is_batch:
        raise EditError("--format is for a folder. A file's format follows its name.")
    suffix = options.format and f".{options.format}" if is_batch else output.suffix.lower()
    if options.quality is not None and suffix and suffix not in LOSSY_SUFFIXES:
        raise EditError(f"--quality is for JPEG and WebP, not for {suffix}.")
    editing = _Editing(options, photos)
    if is_batch:
        return run_batch(photos, output, options.format, editing.write)
    for note in editing.write(photos[0], output):
        print(f"s2flow: {note}", file=sys.stderr)
    return 0


class _Editing:
    """One edit for any number of photos and projects, with the models loaded once."""

    def __init__(self, options: Namespace, sources: list[Path]) -> None:
        check_options(options.quality, options.size)
        self._options, self._settings = options, Settings(options)
        self._lenders = {part: Lender(part, source) for part, source in dict(options.part).items()}
        self._mask = read_mask(options.mask) if options.mask else None
        if options.paste:
            check_project(options.paste)
        elif not (self._mask or any(map(_is_project, sources))):  # the options are all there is
            keys = self._settings.keys | {f"part:{name}" for name in self._lenders}
            check_entries(self._settings.switched, keys)

    def write(self, source: Path, output: Path) -> list[str]:
        """Returns what the user should know of it."""
        options, notes = self._options, []
        self._check_output(output)
        with progress_bar() as progress:
            if _is_project(source):
                project = self._from_project(source, progress)
            else:
                photo = read_photo(source)
                photo.check_not_own_file(output)
                project = self._edited(Project(photo))
                if not (self._mask and self._mask.size == photo.size):  # which chooses its own
                    notes += choice_of_face(project.current.portrait, options.face)
            for portrait, edit in project.faces:
                self._editor.render(portrait, edit, progress=progress)
            self._check_output(output)  # rendering is slow, and it may have appeared
            if self._copied:
                self._copied.portrait.photo.check_not_own_file(output)
            self._editor.export_project(
                project,
                output,
                progress=progress,
                keep_location=options.keep_location,
                keep_metadata=options.keep_metadata,
                quality=options.quality,
                longest_side=options.size,
            )
        return notes + [LAYERED_NOTE] * (output.suffix.lower() in LAYERED_SUFFIXES)

    @cached_property
    def _editor(self) -> Editor:
        with progress_bar() as progress:
            return load_editor(self._options, progress)

    @cached_property
    def _copied(self) -> EditedFace | None:
        path = self._options.paste
        return self._editor.open_project(path).current if path else None

    def _check_output(self, output: Path) -> None:
        check_output(output, self._options.force, SUFFIXES["photo"])
        for lender in self._lenders.values():
            lender.photo.check_not_own_file(output)

    def _from_project(self, path: Path, progress: Progress) -> Project:
        if self._options.face is not None:
            raise EditError("A project has its own faces, so --face does not apply to it.")
        check_project(path)
        return self._edited(self._editor.open_project(path, progress))

    def _edited(self, project: Project) -> Project:
        """With the options applied to one face, which is added if need be."""
        editor, number, mask = self._editor, self._options.face, self._mask
        if mask:
            parsed, mask = find_owner(editor, project, mask, number)
        else:
            parsed = (
                project.current.portrait if project.faces else editor.parse(project.photo, number)
            )
        index = next((i for i, (each, _) in enumerate(project.faces) if each is parsed), None)
        if index is None:
            edit = self._changed(parsed, Edit(), mask)
            return project.with_face(len(project.faces), editor.guess(parsed), edit)
        portrait, edit = project.faces[index]
        return project.with_face(index, portrait, self._changed(portrait, edit, mask))

    def _changed(self, parsed: ParsedFace, edit: Edit, mask: MaskFile | None) -> Edit:
        keys = set()
        if copied := self._copied:
            edit = pasted(copied.edit, copied.portrait, parsed, edit)
            keys = _keys_of(*copied)  # a stroke that was left out is no mistake
        if mask:
            edit = parsed.edit_with(mask, edit)
        parts = {name: each.lend(self._editor, parsed) for name, each in self._lenders.items()}
        edit = self._settings.applied_to(edit, parts)
        if switched := self._settings.switched:
            check_entries(switched, keys | self._settings.keys | _keys_of(parsed, edit))
        return edit


def _keys_of(parsed: ParsedFace, edit: Edit) -> set[str]:
    return {entry.key for entry in entries_of(edit, parsed.wide_mask)}


def _is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_SUFFIX
