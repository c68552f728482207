import numpy as np
import pytest
import skimage.data
from hypothesis import given, settings
from hypothesis import strategies as st

from s2flow_core import NoFaceError
from s2flow_core.evaluate.faces import measure_detector
from s2flow_core.imageops.filters import resized
from s2flow_core.models.outside import YUNET
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import Photo, read_photo

points = st.complex_numbers(max_magnitude=2000)
faces = st.builds(Face, points, st.complex_numbers(min_magnitude=20, max_magnitude=2000))


def test_ffhqs_template_gives_ffhqs_frame():
    face = Face.from_landmarks(192.98 + 239.95j, 318.90 + 240.19j, 257.18 + 371.28j)
    assert face.centre == pytest.approx(256.1 + 253.2j, abs=0.1)
    assert abs(face.reach) == pytest.approx(251.8, abs=0.1)


@settings(derandomize=True, database=None)
@given(faces, faces)
def test_lifting_undoes_within(outer, inner):
    assert outer.lift(inner.within(outer, 512), 512).distance_to(inner) < 1e-9


def test_a_portrait_is_framed_by_its_eyes_and_mouth(portrait):
    by_eye = Face.from_landmarks(174 + 101j, 217 + 104j, 194 + 144j)
    assert portrait.face.distance_to(by_eye) < 0.06
    assert (portrait.mask.shape, portrait.mask.dtype) == ((512, 512), np.uint8)


@pytest.mark.parametrize("name", ["coffee", "rocket", "brick", "logo"])
def test_things_that_are_not_faces(editor, name):
    pixels = getattr(skimage.data, name)()
    pixels = pixels[..., :3] if pixels.ndim == 3 else np.dstack([pixels] * 3)
    with pytest.raises(NoFaceError):
        editor.parse(Photo(np.ascontiguousarray(pixels)))


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2)])
def test_slivers_have_no_face(editor, shape):
    with pytest.raises(NoFaceError):
        editor.parse(Photo(np.zeros((*shape, 3), np.uint8)))


def test_the_detector_finds_what_yunet_does(editor, shared):
    yunet = YUNET.path(shared / "models")
    (row,) = measure_detector(editor, shared / "portraits", yunet)
    assert row["YuNet's faces"] > 12 and row["found"] > 0.9
    assert row["found where YuNet sees none"] <= 1


def test_faces_of_every_size_are_found_in_a_group(editor, generated):
    pixels, wanted = np.full((700, 1200, 3), 90, np.uint8), []
    for left, side in ((20, 64), (100, 110), (230, 260), (520, 640)):
        pixels[30 : 30 + side, left : left + side] = resized(generated.crop, side)
        wanted.append(Face(Face.filling(side).centre + complex(left, 30), side / 2))
    found = editor.find_faces(Photo(pixels))
    assert all(a.distance_to(b) < 0.1 for a, b in zip(wanted, found, strict=True))


@pytest.mark.parametrize(
    ("degrees", "width", "shift", "side"),
    [(50, 1.3, 0, 500), (-90, 1.3, 0, 500), (180, 1.3, 0, 500), (0, 1, 0, 56), (0, 1, 0.7, 400)],
    ids=["tilted", "on its side", "upside down", "tiny", "cut by the frame"],
)
def test_awkward_faces_are_framed_as_easy_ones(editor, portrait, degrees, width, shift, side):
    face = portrait.face
    reach = face.reach * width * np.exp(1j * np.radians(degrees))
    frame = Face(face.centre + shift * face.reach, reach)
    found = editor.parse(Photo(frame.crop(portrait.photo.pixels, side))).face
    assert found.distance_to(face.within(frame, side)) < 0.06


def test_a_groups_faces_count_from_the_left(editor, shared):
    photo = read_photo(shared / "portraits" / "group-adobergb.jpg")
    count = editor.parse(photo).face_count
    columns = [editor.parse(photo, n + 1).face.centre.real for n in range(count)]
    assert count >= 4
    assert columns == sorted(columns)
    with pytest.raises(NoFaceError, match=f"faces 1 to {count}"):
        editor.parse(photo, count + 1)
