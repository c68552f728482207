"""XMP. Only descriptive properties are read, since others hold thumbnails and originals."""

import re
from collections.abc import Mapping
from contextlib import suppress
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

Properties = Mapping[str, Element]
"""By prefixed name, such as dc:rights."""

_NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "plus": "http://ns.useplus.org/ldf/xmp/1.0/",
    "cc": "http://creativecommons.org/ns#",
}
_PREFIXES = {address: prefix for prefix, address in _NAMESPACES.items()}
for _prefix, _address in _NAMESPACES.items():
    ElementTree.register_namespace(_prefix, _address)

_READ = re.compile(
    r"(xmpRights|exifEX|aux|Iptc4xmpCore|plus|cc):.*|dc:(?!format).*"
    r"|Iptc4xmpExt:(?!ImageRegion).*|exif:(?!Pixel|MakerNote|NativeDigest|Subject[AL]).*"
    r"|xmp:(CreateDate|Rating|Label)|tiff:(Make|Model|Artist|Copyright|ImageDescription)"
    r"|photoshop:(Credit|Source|AuthorsPosition|CaptionWriter|DateCreated|Headline|Instructions"
    r"|TransmissionReference|City|State|Country)"
)
_PACKET = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>{}<?xpacket end="w"?>'
_LISTS = {"dc:creator": "Seq", "dc:subject": "Bag"}
_TRANSLATABLE = ("dc:rights", "dc:title", "dc:description")
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_xmp(packet: bytes) -> Properties:
    properties = {}
    with suppress(ElementTree.ParseError, LookupError, ValueError):
        tree = Element("packet")
        tree.append(ElementTree.fromstring(packet.strip(b"\0 \r\n")))
        for description in tree.iterfind(".//rdf:RDF/rdf:Description", _NAMESPACES):
            short = [_element(tag, text) for tag, text in description.items()]
            for element in (*short, *description):
                address, _, name = element.tag[1:].partition("}")
                if _READ.fullmatch(name := f"{_PREFIXES.get(address)}:{name}"):
                    properties[name] = element
    return properties


def write_xmp(properties: Properties) -> bytes:
    root = Element(_tag("x:xmpmeta"))
    about = {_tag("rdf:about"): ""}
    description = SubElement(SubElement(root, _tag("rdf:RDF")), _tag("rdf:Description"), about)
    description.extend(properties.values())
    body = ElementTree.tostring(root, "unicode")
    return _PACKET.format(body).encode()


def text_property(name: str, *texts: str) -> Element:
    if name not in (*_LISTS, *_TRANSLATABLE):
        return _element(_tag(name), texts[0])
    element = Element(_tag(name))
    items = SubElement(element, _tag(f"rdf:{_LISTS.get(name, 'Alt')}"))
    items.extend(_element(_tag("rdf:li"), text) for text in texts)
    if name in _TRANSLATABLE:
        items[0].set(_LANGUAGE, "x-default")
    return element


def bare(element: Element) -> Element:
    """A property's text or list of texts, without the qualifiers that can be hung on each."""
    value = element.find(".//rdf:value", _NAMESPACES)
    lists = [each for each in element if each.tag in map(_tag, ("rdf:Alt", "rdf:Bag", "rdf:Seq"))]
    items = element.findall("rdf:li", _NAMESPACES)
    copy = Element(element.tag)
    copy.attrib = {k: v for k, v in element.items() if k in (_LANGUAGE, _tag("rdf:resource"))}
    if lists or items:
        copy.extend(map(bare, lists or items))
    else:
        copy.text = element.get(_tag("rdf:value"), (element if value is None else value).text)
    return copy


def _element(tag: str, text: str) -> Element:
    element = Element(tag)
    element.text = _NOT_XML.sub("", text)
    return element


def _tag(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{_NAMESPACES[prefix]}}}{local}"
