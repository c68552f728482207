"""Makes photo and project files, and exports them with no models."""

import base64
import io
import json
import zipfile
from types import SimpleNamespace
from xml.etree import ElementTree

import cv2
import numpy as np
import skimage.data
from PIL import Image, ImageCms
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational
from psd_tools import PSDImage
from PySide6.QtGui import QColorSpace, QImage

from s2flow_core import Edit, Project
from s2flow_core.document.exports import export
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import read_photo

NAMED = QColorSpace.NamedColorSpace
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SITTER = np.ascontiguousarray(skimage.data.astronaut()[32:192, 160:288])
PATCH = np.s_[48:80, 32:96]
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmlns:ps="http://ns.adobe.com/photoshop/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
 xmlns:GImage="http://ns.google.com/photos/1.0/image/"
 ps:Credit="Агентство" ps:City="Hometown" exif:GPSLatitude="12,34.5N" GImage:Data="{copy}">
<dc:rights><rdf:Alt><rdf:li xml:lang="x-default">All &amp; sundry</rdf:li></rdf:Alt></dc:rights>
<xmp:Thumbnails>{copy}</xmp:Thumbnails>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def noise(*shape, kind=np.uint8):
    return np.random.default_rng(0).integers(0, np.iinfo(kind).max, shape, kind, endpoint=True)


def distance(first, second):
    return np.abs(np.asarray(first, float) - second).mean()


def profile_of(space):
    return QColorSpace(space).iccProfile().data()


def in_space(pixels, space):
    """Converted by Qt, which shares no code with LittleCMS."""
    height, width, _ = pixels.shape
    image = QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
    image.setColorSpace(QColorSpace(NAMED.SRgb))
    image = image.convertedToColorSpace(QColorSpace(space))
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(height, width, 4)[..., :3].copy()


def save(pixels, path, **options):
    Image.fromarray(pixels).save(path, **options)
    return path


def save_deep(samples, path):
    order = [2, 1, 0, 3][: samples.shape[2]] if samples.shape[2] > 1 else [0]
    path.write_bytes(cv2.imencode(path.suffix, samples[..., order])[1])
    return path


def project_of(photo):
    face = Face(complex(*photo.size) / 2, complex(max(photo.size)))
    portrait = SimpleNamespace(photo=photo, face=face, mask=np.zeros((512, 512), np.uint8))
    return Project.of((portrait, Edit()))


def exported(source, path, paint=None, kind="photo", **options):
    """With the patch painted in one sRGB colour, if one is given."""
    photo = read_photo(source)
    pixels = photo.pixels.copy()
    if paint is not None:
        pixels[PATCH] = paint
    export(project_of(photo), path, kind, lambda: pixels, **options)
    return path


def small_copy():
    save(SITTER[::8, ::8], file := io.BytesIO(), format="JPEG")
    return file.getvalue()


def camera_jpeg(path, image=None):
    """With a position, and with a small copy of the picture in each place that cameras use."""
    exif = Image.Exif()
    exif.update({Base.Model: "Box 1", Base.Copyright: "© Studio".encode()})
    exif[IFD.Exif] = {Base.ExposureTime: IFDRational(1, 250), Base.MakerNote: small_copy()}
    exif[IFD.GPSInfo] = {GPS.GPSLatitude: (12.0, 34.0, 30.0)}
    xmp = XMP.format(copy=base64.b64encode(small_copy()).decode()).encode()
    second = {"format": "MPO", "save_all": True, "append_images": [Image.fromarray(SITTER[::4])]}
    (image or Image.fromarray(SITTER)).save(
        path, exif=exif.tobytes() + small_copy(), xmp=xmp, dpi=(300, 300), **second
    )
    return path


def rewritten(source, path, change):
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def manifest_with(**fields):
    def change(members):
        manifest = json.loads(members["project.json"])
        places = manifest, manifest["faces"][0], manifest["faces"][0].get("edit", {})
        next(place for place in places if fields.keys() <= place.keys()).update(fields)
        members["project.json"] = json.dumps(manifest)

    return change


def layers_in(path):
    """Names, places and RGBA pictures from the bottom up."""
    if path.suffix == ".psd":
        yield from ((x.name, x.offset, x.topil().convert("RGBA")) for x in PSDImage.open(path))
        return
    with zipfile.ZipFile(path) as ora:
        assert ora.infolist()[0].filename == "mimetype"
        for layer in ElementTree.fromstring(ora.read("stack.xml"))[0][::-1]:
            place = int(layer.get("x")), int(layer.get("y"))
            yield layer.get("name"), place, Image.open(ora.open(layer.get("src"))).convert("RGBA")


def flattened(path, hidden=()):
    (_, _, picture), *layers = layers_in(path)
    for name, place, layer in layers:
        if name not in hidden:
            picture.alpha_composite(layer, place)
    return np.asarray(picture.convert("RGB"))
