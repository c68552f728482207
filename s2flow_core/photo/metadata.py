"""What a file says about its photo in words and numbers, with no copy of the picture."""

import struct
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from PIL import Image, IptcImagePlugin, PngImagePlugin, TiffTags
from PIL.ExifTags import IFD, Base, Interop

from .privacy import LOCATION, PUBLIC_PROPERTIES, PUBLIC_TAGS
from .xmp import Properties, bare, read_xmp, text_property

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
_PIXEL_PITCH = Base.FocalPlaneXResolution, Base.FocalPlaneYResolution, Base.FocalPlaneResolutionUnit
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
    40: "photoshop:Instructions",
    55: "photoshop:DateCreated",
    80: "dc:creator",
    85: "photoshop:AuthorsPosition",
    90: "photoshop:City",
    92: "Iptc4xmpCore:Location",
    95: "photoshop:State",
    100: "Iptc4xmpCore:CountryCode",
    101: "photoshop:Country",
    103: "photoshop:TransmissionReference",
    105: "photoshop:Headline",
    110: "photoshop:Credit",
    115: "photoshop:Source",
    116: "dc:rights",
    120: "dc:description",
    122: "photoshop:CaptionWriter",
}
_IPTC_CHARSET, _IPTC_UTF8, _IPTC_DATE = (1, 90), b"\x1b%G", 55
_ADOBE_RGB_MARK, _SRGB_SPACE = {Interop.InteropIndex: "R03"}, 1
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

    @property
    def source_type(self) -> str | None:
        """IPTC's word for how the picture was made. Every export has one."""
        if (mark := self.xmp.get(_SOURCE_TYPE)) is None:
            return None
        return mark.text or next(iter(mark.attrib.values()), None)  # an address may be either

    @property
    def says_adobe_rgb(self) -> bool:
        """As cameras say it, with no profile."""
        return IFD.Interop in self.capture

    def shared(self, keep_location: bool = False, keep_metadata: bool = False) -> "Metadata":
        """What goes into a file that may be given away."""
        if keep_metadata:
            return self
        main, capture = (
            {tag: value for tag, value in tags.items() if tag in PUBLIC_TAGS}
            for tags in (self.main, self.capture)
        )
        xmp = {name: bare(value) for name, value in self.xmp.items() if name in PUBLIC_PROPERTIES}
        if keep_location:
            xmp |= {name: value for name, value in self.xmp.items() if LOCATION.fullmatch(name)}
        return Metadata(main, capture, self.gps if keep_location else {}, xmp, self.dpi)

    def resized(self) -> "Metadata":
        """Without what was true only of the photo's own pixels."""
        capture = {tag: value for tag, value in self.capture.items() if tag not in _PIXEL_PITCH}
        xmp = {name: value for name, value in self.xmp.items() if "FocalPlane" not in name}
        return replace(self, capture=capture, xmp=xmp)

    def as_composite(self) -> "Metadata":
        """Marked as holding generated content, unless it is already marked as nothing else."""
        if self.source_type == _GENERATED:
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
        name: text_property(name, _png_text(image.info[key]))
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
    with suppress(*_MALFORMED):
        marked = _ADOBE_RGB_MARK.items() <= image.getexif().get_ifd(IFD.Interop).items()
        if marked and capture.get(Base.ColorSpace) != _SRGB_SPACE:  # an editor may leave it stale
            capture = {**capture, IFD.Interop: _ADOBE_RGB_MARK}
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
    marked = records.get(_IPTC_CHARSET) == _IPTC_UTF8
    for number, name in _IPTC_RECORDS.items():
        if value := records.get((2, number)):
            values = value if isinstance(value, list) else [value]
            texts = [each.decode(errors="replace") if marked else _text(each) for each in values]
            if number == _IPTC_DATE:
                texts = [f"{date[:4]}-{date[4:6]}-{date[6:]}" for date in texts]
            properties[name] = text_property(name, *texts)
    return properties


def _png_text(text: str) -> str:
    return text if isinstance(text, PngImagePlugin.iTXt) else _text(text.encode("latin-1"))


def _text(content: bytes) -> str:
    """Many programs write UTF-8 without saying so, and other text is almost never valid UTF-8."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")
