"""How many of the faces that YuNet finds the detector finds too."""

from pathlib import Path

from ..editor import Editor
from ..photo.photo import read_photo
from ..train.data import list_photos
from ..train.yunet import SURE, sightings
from .report import Row

_SMALLEST = 64  # pixels
_GLIMPSED = 0.5  # a score at which YuNet does not count a face, nor speak against one


def measure_detector(editor: Editor, folder: Path, yunet: Path) -> list[Row]:
    paths, wanted, found, extra = list_photos(folder), 0, 0, 0
    for photo in map(read_photo, paths):
        ours, theirs = editor.find_faces(photo), sightings(photo.pixels, yunet, _GLIMPSED)
        sure = [each.face for each in theirs if each.score >= SURE and each.size >= _SMALLEST]
        wanted += len(sure)
        found += sum(any(map(face.overlaps, ours)) for face in sure)
        extra += sum(not any(face.overlaps(each.face) for each in theirs) for face in ours)
    row: Row = {"photos": len(paths), "YuNet's faces": wanted, "found": found / max(1, wanted)}
    return [row | {"found where YuNet sees none": extra}]
