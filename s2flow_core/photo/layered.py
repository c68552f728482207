"""Writing layers as OpenRaster and PSD. No kept-up library writes the first, a zip of PNGs."""

import io
import zipfile
from collections.abc import Sequence
from typing import IO, NamedTuple
from xml.etree import ElementTree

import numpy as np

from .encode import encode
from .metadata import Metadata
from .raster import Raster, as_bytes
from .xmp import write_xmp

_THUMBNAIL_SIDE = 256


class ImageLayer(NamedTuple):
    name: str
    raster: Raster
    top: int = 0
    left: int = 0


def write_ora(
    file: IO[bytes], layers: Sequence[ImageLayer], merged: Raster, metadata: Metadata
) -> None:
    """From the bottom up. The first layer's transparency is the whole picture's."""
    height, width = merged.colours.shape[:2]
    image = ElementTree.Element("image", version="0.0.5", w=str(width), h=str(height))
    for name, dots in zip(("xres", "yres"), metadata.dpi or (), strict=False):
        image.set(name, str(round(dots)))
    stack = ElementTree.SubElement(image, "stack")
    small = merged.within(_THUMBNAIL_SIDE).mapped(as_bytes)
    pictures = {"mergedimage.png": merged, "Thumbnails/thumbnail.png": small}
    for index, (name, raster, top, left) in reversed(list(enumerate(layers))):
        pictures[source := f"data/{index}.png"] = raster
        blend = "svg:src-atop" if index and merged.alpha is not None else "svg:src-over"
        place = {"name": name, "src": source, "x": str(left), "y": str(top), "composite-op": blend}
        ElementTree.SubElement(stack, "layer", place)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "image/openraster")
        archive.writestr("stack.xml", ElementTree.tostring(image, "utf-8", xml_declaration=True))
        for name, raster in pictures.items():
            own = metadata if name == "mergedimage.png" else Metadata()
            encode(png := io.BytesIO(), "PNG", raster, own, quickly=True)
            archive.writestr(name, png.getbuffer())


def write_psd(
    file: IO[bytes], layers: Sequence[ImageLayer], merged: Raster, metadata: Metadata
) -> None:
    from psd_tools import PSDImage  # slow to import
    from psd_tools.constants import Resource
    from psd_tools.psd.image_resources import ImageResource, ResoulutionInfo

    def samples(raster: Raster) -> np.ndarray:
        colours = ~raster.colours if raster.model == "CMYK" else raster.colours  # 0 is full ink
        return Raster(colours, raster.alpha).samples()

    is_clear = merged.alpha is not None
    psd = PSDImage.fromarray(samples(merged), merged.model + "A" * is_clear)
    for index, (name, raster, top, left) in enumerate(layers):
        layer = psd.create_pixel_layer_from_array(samples(raster), name, top, left)
        layer.clipping = bool(index and is_clear)
    if is_clear and (listed := psd.low_level.layer_and_mask_information.layer_info):
        listed.layer_count *= -1  # which says that the merged picture has transparency
    exif, (across, down) = metadata.exif(), (round(x * 2**16) for x in metadata.dpi or (72, 72))
    resources = {
        Resource.ICC_PROFILE: merged.profile,
        Resource.XMP_METADATA: write_xmp(metadata.xmp),
        Resource.EXIF_DATA_1: exif and exif.tobytes().removeprefix(b"Exif\0\0"),
        Resource.RESOLUTION_INFO: ResoulutionInfo(across, 1, 1, down, 1, 1).tobytes(),
    }
    for key, data in resources.items():
        if data:
            psd.image_resources[key] = ImageResource(key=key, data=data)
    psd.low_level.write(file)  # `save` would compose the merged picture again


WRITERS = {"ORA": write_ora, "PSD": write_psd}
