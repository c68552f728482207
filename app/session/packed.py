"""A project as the history keeps it."""

import weakref
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from s2flow_core import Project
from s2flow_core.document.edit import LAYERS
from s2flow_core.labels import WIDE_SIDE


class PackedProject:
    """Its wide layers are packed, since hundreds of them would take a gigabyte."""

    def __init__(self, project: Project) -> None:
        edit = project.current.edit if project.faces else None
        layers = {name: getattr(edit, name, None) for name in LAYERS}
        self._packed = {
            name: zlib.compress(layer, 1)
            for name, layer in layers.items()
            if layer is not None and len(layer) == WIDE_SIDE
        }
        self._whole = weakref.ref(project)
        self._rest = _with(project, dict.fromkeys(self._packed)) if self._packed else project

    @property
    def project(self) -> Project:
        if whole := self._whole():
            return whole
        layers = {
            name: np.frombuffer(zlib.decompress(data), np.uint8).reshape(WIDE_SIDE, WIDE_SIDE)
            for name, data in self._packed.items()
        }
        return _with(self._rest, layers)


def _with(project: Project, layers: dict[str, Any]) -> Project:
    return project.with_edit(replace(project.current.edit, **layers))
