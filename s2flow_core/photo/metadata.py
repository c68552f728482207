"""What an export says about its photo: capture and copyright, and no copy of the picture."""

import struct
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from PIL import Image, IptcImagePlugin, TiffTags
from PIL.ExifTags import IFD, Base

from .xmp import LOCATION, Properties, read_xmp, text_property

Tags = Mapping[int, Any]

_MAIN_TAGS = (
    *(Base.Make, Base.Model, Base.DateTime, Base.ImageDescription, Base.Artist, Base.Copyright),
    *(Base.XPTitle, Base.XPComment, Base.XPAuthor, Base.XPKeywords, Base.XPSubject, Base.Rating),
)
# A maker's note can hold a preview and a position. The others describe the old file's pixels.
_CAPTURE_TAGS = {tag for tag in Base if Base.ExposureTime <= tag <= 0xA500} - {
    *(Base.MakerNote, *IFD, Base.IPTCNAA, Base.ImageResources, Base.InterColorProfile),
    *(Base.ExifImageWidth, Base.ExifImageHeight, Base.SubjectLocation, 0x9214, Base.ImageUniqueID),
}
_GPS_TAGS = range(32)
# Pillow guesses these tags' types from their values, and strict readers refuse its guesses.
for _type, _tags in {
    TiffTags.SIGNED_RATIONAL: (
        Base.ShutterSpeedValue,
        Base.BrightnessValue,
        Base.ExposureBiasValue,
    ),
    TiffTags.UNDEFINED: (
        Base.ComponentsConfiguration,
        Base.UserComment,
        Base.FileSource,
        Base.SceneType,
    ),
    TiffTags.ASCII: (Base.CameraOwnerName, Base.LensMake, Base.LensModel),
}.items():
    for _tag in _tags:
        TiffTags.TAGS_V2_GROUPS[IFD.Exif].setdefault(
            _tag, TiffTags.TagInfo(_tag, _tag.name, _type, 1)
        )
# Older homes of the same facts: IPTC's numbered records and PNG's text.
_IPTC_RECORDS = {
    5: "dc:title",
    25: "dc:subject",
    80: "dc:creator",
    105: "photoshop:Headline",
    110: "photoshop:Credit",
    115: "photoshop:Source",
    116: "dc:rights",
    120: "dc:description",
}
_IPTC_CHARSET, _IPTC_UTF8 = (1, 90), b"\x1b%G"
_PNG_TEXTS = {
    "Title": "dc:title",
    "Author": "dc:creator",
    "Copyright": "dc:rights",
    "Description": "dc:description",
}
_SOURCE_TYPE = "Iptc4xmpExt:DigitalSourceType"
_GENERATED, _COMPOSITE = (
    f"http://cv.iptc.org/newscodes/digitalsourcetype/{term}"
    for term in ("trainedAlgorithmicMedia", "compositeWithTrainedAlgorithmicMedia")
)
_MALFORMED = (
    OSError,
    SyntaxError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    struct.error,
)


@dataclass(frozen=True, eq=False)
class Metadata:
    main: Tags = field(default_factory=dict)
    capture: Tags = field(default_factory=dict)
    gps: Tags = field(default_factory=dict)
    xmp: Properties = field(default_factory=dict)
    dpi: tuple[float, float] | None = None

    def without_location(self) -> "Metadata":
        xmp = {name: value for name, value in self.xmp.items() if not LOCATION.fullmatch(name)}
        return replace(self, gps={}, xmp=xmp)

    def as_composite(self) -> "Metadata":
        """Marked as holding generated content, unless it is already marked as nothing else."""
        if _SOURCE_TYPE in self.xmp and self.xmp[_SOURCE_TYPE].text == _GENERATED:
            return self
        return replace(
            self, xmp={**self.xmp, _SOURCE_TYPE: text_property(_SOURCE_TYPE, _COMPOSITE)}
        )

    def exif(self) -> Image.Exif:
        exif = Image.Exif()
        exif.update(self.main)
        for group, tags in ((IFD.Exif, self.capture), (IFD.GPSInfo, self.gps)):
            if tags:
                exif[group] = dict(tags)
        if self.dpi:
            exif[Base.XResolution], exif[Base.YResolution], exif[Base.ResolutionUnit] = *self.dpi, 2
        return exif


GENERATED = Metadata(xmp={_SOURCE_TYPE: text_property(_SOURCE_TYPE, _GENERATED)})


def read_metadata(image: Image.Image) -> Metadata:
    """Cameras write much that is malformed. What is sound is kept, and the photo still opens."""
    xmp = {
        name: text_property(name, image.info[key])
        for key, name in _PNG_TEXTS.items()
        if key in image.info
    }
    with suppress(*_MALFORMED):
        xmp |= _iptc(image)
    if isinstance(packet := image.info.get("xmp"), bytes):
        xmp |= read_xmp(packet)
    dpi = None
    with suppress(*_MALFORMED, ArithmeticError):
        x, y = map(float, image.info["dpi"])
        dpi = (x, y) if 1 < x < 2**16 and 1 < y < 2**16 else None
    groups = ((None, _MAIN_TAGS), (IFD.Exif, _CAPTURE_TAGS), (IFD.GPSInfo, _GPS_TAGS))
    main, capture, gps = (_sound_tags(image, *group) for group in groups)
    return Metadata(main, capture, gps, xmp, dpi)


def read_orientation(image: Image.Image) -> int:
    orientation = _sound_tags(image, None, [Base.Orientation]).get(Base.Orientation)
    return orientation if isinstance(orientation, int) else 1


def _sound_tags(image: Image.Image, group: IFD | None, wanted: Container[int]) -> Tags:
    sound, tags = {}, dict[int, Any]()
    with suppress(*_MALFORMED):
        exif = image.getexif()
        tags = exif.get_ifd(group) if group else {tag: exif[tag] for tag in exif if tag in wanted}
    for tag, value in tags.items():
        with suppress(*_MALFORMED, ArithmeticError):
            if isinstance(value, str) and not value.isascii():
                value = value.encode("latin-1")  # its own bytes, or Pillow would write © as ?
            if tag in wanted:
                trial = Image.Exif()
                trial.update({group: {tag: value}} if group else {tag: value})
                trial.tobytes()
                sound[tag] = value
    return sound


def _iptc(image: Any) -> Properties:
    records, properties = IptcImagePlugin.getiptcinfo(image) or {}, {}
    charset = "utf-8" if records.get(_IPTC_CHARSET) == _IPTC_UTF8 else "cp1252"
    for number, name in _IPTC_RECORDS.items():
        if value := records.get((2, number)):
            texts = value if isinstance(value, list) else [value]
            properties[name] = text_property(name, *(t.decode(charset, "replace") for t in texts))
    return properties
