"""Which of a photo's metadata may be passed on unasked: single fields, never a whole group."""

import re

from PIL.ExifTags import IFD, Base

PUBLIC_TAGS = frozenset(
    (
        *(Base.Artist, Base.XPAuthor, Base.Copyright),
        *(Base.XPTitle, Base.ImageDescription, Base.XPKeywords),
        *(Base.Make, Base.Model, Base.LensMake, Base.LensModel, Base.LensSpecification),
        *(Base.ExposureTime, Base.ShutterSpeedValue, Base.FNumber, Base.ApertureValue),
        *(Base.ISOSpeedRatings, Base.ExposureBiasValue, Base.ExposureProgram, Base.ExposureMode),
        *(Base.MeteringMode, Base.Flash, Base.WhiteBalance),
        *(Base.FocalLength, Base.FocalLengthIn35mmFilm),
        *(Base.DateTime, Base.DateTimeOriginal, Base.DateTimeDigitized),
        *(Base.OffsetTime, Base.OffsetTimeOriginal, Base.OffsetTimeDigitized),
        *(Base.SubsecTime, Base.SubsecTimeOriginal, Base.SubsecTimeDigitized),
        # These say how to read the rest, and the colours.
        *(Base.ExifVersion, Base.FlashPixVersion, Base.ComponentsConfiguration),
        *(Base.ColorSpace, IFD.Interop),
    )
)
PUBLIC_PROPERTIES = frozenset(
    (
        *("dc:creator", "tiff:Artist", "photoshop:Credit", "photoshop:Source"),
        *("dc:rights", "tiff:Copyright", "cc:license"),
        *("xmpRights:Marked", "xmpRights:UsageTerms", "xmpRights:WebStatement"),
        *("dc:title", "photoshop:Headline", "dc:description", "tiff:ImageDescription"),
        "dc:subject",
        *("tiff:Make", "tiff:Model", "aux:Lens", "exifEX:LensMake", "exifEX:LensModel"),
        *("exif:ExposureTime", "exif:FNumber", "exif:ExposureBiasValue", "exif:FocalLength"),
        *("exif:ISOSpeedRatings", "exifEX:PhotographicSensitivity"),
        *("xmp:CreateDate", "photoshop:DateCreated", "exif:DateTimeOriginal"),
        "Iptc4xmpExt:DigitalSourceType",
    )
)
LOCATION = re.compile(
    r"exif:GPS.*|dc:coverage|photoshop:(City|State|Country)|Iptc4xmp\w+:(Location|Country).*"
)
