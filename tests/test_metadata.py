import re
import struct
from dataclasses import replace

import numpy as np
import pytest
from pictures import SITTER, camera_jpeg, exported, noise, save, save_deep
from PIL import Image, PngImagePlugin
from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import IFDRational

from s2flow_core import Edit, Project
from s2flow_core.document.archive import write_project
from s2flow_core.photo.metadata import GENERATED
from s2flow_core.photo.photo import read_photo, write_photo

SUFFIXES = [".jpg", ".png", ".tif", ".webp"]
COMPOSITE = b"digitalsourcetype/compositeWithTrainedAlgorithmicMedia<"


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("keep_location", [False, True])
def test_credit_stays_and_copies_and_location_go(tmp_path, suffix, keep_location):
    source = camera_jpeg(tmp_path / "in.jpg")
    out = exported(source, tmp_path / f"out{suffix}", keep_location=keep_location)
    content = out.read_bytes()
    with Image.open(out) as image:
        exif, xmp = image.getexif(), image.info["xmp"].decode()
        assert (exif[Base.Model], getattr(image, "n_frames", 1)) == ("Box 1", 1)
        assert exif[Base.XResolution] == 300
        assert dict(exif.get_ifd(IFD.Exif)) == {Base.ExposureTime: IFDRational(1, 250)}
        assert bool(exif.get_ifd(IFD.GPSInfo)) == keep_location
    assert "© Studio".encode() in content and COMPOSITE in content
    assert "Агентство" in xmp and "All &amp; sundry" in xmp
    assert ("Hometown" in xmp, "12,34.5N" in xmp) == (keep_location, keep_location)
    assert b"/9j/" not in content and b"\xff\xd8\xff" not in content[1:]


def test_a_sixteen_bit_png_carries_it_too(tmp_path):
    metadata = read_photo(camera_jpeg(tmp_path / "in.jpg")).metadata
    raster = read_photo(save_deep(noise(9, 7, 3, kind=np.uint16), tmp_path / "in.png")).raster
    write_photo(raster, metadata, tmp_path / "out.png")
    again = read_photo(tmp_path / "out.png").metadata
    assert (again.main, again.xmp.keys()) == (metadata.main, metadata.xmp.keys())


def test_copyright_in_its_older_homes_stays(tmp_path):
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Copyright", "© Studio")
    segment = iptc_segment({116: "© Studio".encode("cp1252")})
    for source in (
        save(SITTER, tmp_path / "in.png", pnginfo=texts),
        save(SITTER, tmp_path / "in.jpg", extra=segment),
    ):
        assert "© Studio".encode() in exported(source, tmp_path / "out.jpg").read_bytes()


def test_a_generated_face_is_marked_as_wholly_so(tmp_path):
    write_photo(read_photo(save(SITTER, tmp_path / "a.png")).raster, GENERATED, tmp_path / "b.png")
    content = exported(tmp_path / "b.png", tmp_path / "c.png").read_bytes()
    assert b"/trainedAlgorithmicMedia<" in content and COMPOSITE not in content


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damaged_metadata_never_stops_an_export(tmp_path):
    rng, content = np.random.default_rng(0), camera_jpeg(tmp_path / "in.jpg").read_bytes()
    starts = content.index(b"Exif\0\0") + 6, content.index(b"<x:xmpmeta")
    for turn in range(120):
        damaged = bytearray(content)
        for spot in starts[turn % 4 == 0] + rng.integers(0, 200, 3):
            damaged[spot] = rng.integers(256)
        (tmp_path / "bad.jpg").write_bytes(damaged)
        out = exported(tmp_path / "bad.jpg", tmp_path / ("out.jpg", "out.tif")[turn % 2])
        assert sorted(read_photo(out).size) == [128, 160]


@pytest.mark.parametrize(
    ("name", "model"),
    [("heic/xiaomi.heic", "M2012K11AG"), ("other/gain-map.jpg", None)],
)
def test_a_phones_photo_leaks_nothing(shared, tmp_path, name, model):
    out = exported(shared / "formats" / name, tmp_path / "out.jpg")
    with Image.open(out) as image:
        assert image.getexif().get(Base.Model) == model
        assert not image.getexif().get_ifd(IFD.GPSInfo)
    assert out.read_bytes().count(b"\xff\xd8\xff") == 1
    assert b"hdrgm" not in out.read_bytes()


PRIVATE_XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:cc="http://creativecommons.org/ns#"
 xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" xmlns:aux="http://ns.adobe.com/exif/1.0/aux/"
 xmlns:core="http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/" xmlns:plus="http://ns.useplus.org/ldf/xmp/1.0/"
 xmlns:ps="http://ns.adobe.com/photoshop/1.0/" ext:Event="PRIVATE event" dc:coverage="PRIVATE town"
 ps:Instructions="PRIVATE instructions" aux:SerialNumber="PRIVATE serial" aux:Lens="PUBLIC lens"
 plus:ModelReleaseID="PRIVATE release" ext:ModelAge="PRIVATE age" ext:Unheard="PRIVATE novelty">
<ext:PersonInImage><rdf:Bag><rdf:li>PRIVATE sitter</rdf:li></rdf:Bag></ext:PersonInImage>
<core:CreatorContactInfo core:CiAdrExtadr="PRIVATE street"/>
<cc:license rdf:resource="PUBLIC licence"/>
<dc:subject><rdf:Bag><rdf:li>PUBLIC one</rdf:li><rdf:li>PUBLIC two</rdf:li></rdf:Bag></dc:subject>
<dc:creator><rdf:Seq><rdf:li rdf:parseType="Resource"><rdf:value>PUBLIC author</rdf:value>
<core:CiTelWork>PRIVATE phone</core:CiTelWork></rdf:li></rdf:Seq></dc:creator>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def tagged(path):
    exif = Image.Exif()
    exif.update({Base.Artist: "PUBLIC artist", Base.XPComment: b"PRIVATE remark\0"})
    exif[IFD.Exif] = {
        Base.LensModel: "PUBLIC model",
        Base.CameraOwnerName: "PRIVATE owner",
        Base.BodySerialNumber: "PRIVATE body",
        Base.LensSerialNumber: "PRIVATE glass",
        Base.UserComment: b"ASCII\0\0\0PRIVATE comment ",
    }
    return save(SITTER, path, exif=exif, xmp=PRIVATE_XMP.encode())


def words(kind, path):
    return set(re.findall(kind.encode() + rb" ([a-z]+)", path.read_bytes()))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_only_listed_fields_are_kept_unless_all_are_asked_for(tmp_path, suffix):
    source, out = tagged(tmp_path / "in.jpg"), tmp_path / f"out{suffix}"
    assert (len(words("PRIVATE", source)), len(words("PUBLIC", source))) == (15, 7)
    for options, private in (
        ({}, set()),
        ({"keep_location": True}, {b"town"}),
        ({"keep_metadata": True}, words("PRIVATE", source)),
    ):
        exported(source, out, **options)
        assert (words("PRIVATE", out), words("PUBLIC", out)) == (private, words("PUBLIC", source))
        assert COMPOSITE in out.read_bytes()


def test_a_project_keeps_the_same_fields(portrait, tmp_path):
    source, path = tagged(tmp_path / "in.jpg"), tmp_path / "work.s2flow"
    project = Project.of((replace(portrait, photo=read_photo(source)), Edit()))
    write_project(project, path)
    assert (words("PRIVATE", path), words("PUBLIC", path)) == (set(), words("PUBLIC", source))
    write_project(project, path, keep_metadata=True)
    assert words("PRIVATE", path) == words("PRIVATE", source)


def test_keeping_all_metadata_keeps_no_copy_of_the_picture(tmp_path):
    out = exported(camera_jpeg(tmp_path / "in.jpg"), tmp_path / "out.png", keep_metadata=True)
    assert read_photo(out).metadata.gps
    assert b"/9j/" not in out.read_bytes() and b"\xff\xd8\xff" not in out.read_bytes()


def iptc_segment(records):
    data = b"".join(struct.pack(">BBBH", 0x1C, 2, n, len(v)) + v for n, v in records.items())
    block = b"Photoshop 3.0\0" + b"8BIM\x04\x04\0\0" + struct.pack(">I", len(data)) + data
    return b"\xff\xed" + struct.pack(">H", len(block) + 2) + block


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_unmarked_text_is_read_in_its_own_encoding_and_places_stay_if_asked(tmp_path, encoding):
    records = {116: "© Zoë", 90: "Malmö", 101: "Côte d'Ivoire", 55: "20240131"}
    segment = iptc_segment({number: text.encode(encoding) for number, text in records.items()})
    source, out = save(SITTER, tmp_path / "in.jpg", extra=segment), tmp_path / "out.jpg"
    for keep_location in (False, True):
        content = exported(source, out, keep_location=keep_location).read_bytes()
        assert ">© Zoë<".encode() in content and b">2024-01-31<" in content
        assert [f">{records[n]}<".encode() in content for n in (90, 101)] == [keep_location] * 2
    (texts := PngImagePlugin.PngInfo()).add(b"tEXt", b"Author\0" + "Zoë".encode(encoding))
    source = save(SITTER, tmp_path / "in.png", pnginfo=texts)
    assert ">Zoë<".encode() in exported(source, out).read_bytes()
