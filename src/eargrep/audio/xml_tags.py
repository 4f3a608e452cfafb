"""Fields from the two kinds of XML that audio files carry: iXML and XMP."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from eargrep.audio.tags import Field

# The rest of standard iXML is timecode and bookkeeping.
_IXML_FIELDS = {
    **{name: name for name in ("PROJECT", "SCENE", "TAKE", "TAPE", "NOTE", "FAMILY_UID", "FAMILY_NAME")},
    "ORIGINAL_FILENAME": "original filename",
    "LOCATION_NAME": "location",
    "SYNC_POINT_COMMENT": "note",
    "NAME": "track names",
}
_IXML_OPEN_SECTIONS = ("USER", "ASWG", "BEXT")
_XMP_NAMES = (
    "title", "description", "creator", "rights", "artist", "album", "albumArtist", "genre", "composer",
    "engineer", "comment", "logComment", "scene", "shotName", "shotLocation", "tapeName", "projectName",
    "instrument", "displayName", "Keywords", "Location", "City", "Country",
)  # fmt: skip
_XMP_FIELDS = {**{name: name for name in _XMP_NAMES}, "subject": "keywords", "Headline": "title"}
_ASSIGNMENT = re.compile(r"[a-z]?([A-Z][A-Z0-9_]+)=(.*)")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
_FIRST_ELEMENT = re.compile(r"<[A-Za-z]")


def ixml_fields(xml: str) -> Iterator[Field]:
    """Production fields, and whatever library tools (Soundminer, BaseHead, Nuendo) have added."""
    for section in _parse(xml):
        if section.tag == "USER":
            yield from recorder_notes("note", section.text or "")
        if section.tag == "STEINBERG":
            for attribute in section.iter("ATTR"):
                if attribute.findtext("TYPE") == "string":
                    yield attribute.findtext("NAME", ""), attribute.findtext("VALUE", "")
        elif section.tag in _IXML_OPEN_SECTIONS:
            for item in section.iterfind(".//*"):
                yield from recorder_notes(_local(item.tag), item.text or "")
        else:
            for item in section.iter():
                if item.tag in _IXML_FIELDS:
                    yield _IXML_FIELDS[item.tag], item.text or ""


def xmp_fields(xml: str) -> Iterator[Field]:
    """Descriptive properties, whether written as elements or as attributes."""
    for description in _parse(xml).iterfind(".//{*}RDF/{*}Description"):
        properties = [(name, [value]) for name, value in description.items()]
        properties += [(item.tag, [part.text or "" for part in item.iter()]) for item in description]
        for name, values in properties:
            if key := _XMP_FIELDS.get(_local(name)):
                yield from ((key, value) for value in values)


def recorder_notes(name: str, text: str) -> Iterator[Field]:
    """Free text under `name`, apart from the `sSCENE=12` lines that field recorders put in it."""
    prose = []
    for line in text.splitlines():
        if assignment := _ASSIGNMENT.fullmatch(line.strip()):
            yield assignment[1], assignment[2]
        else:
            prose.append(line)
    yield name, " ".join(prose)


def _parse(xml: str) -> Element:
    """A holder of the document's top-level sections, as far as it is well formed."""
    first = _FIRST_ELEMENT.search(xml)
    if first is None:
        return Element("empty")
    parser: XMLPullParser[Element] = XMLPullParser(["start"])
    # Without its prolog a document defines no entities. Recorders leave "&" unescaped.
    body = _BARE_AMPERSAND.sub("&amp;", xml[first.start() :])
    with suppress(ParseError, StopIteration):
        parser.feed(body.encode(errors="replace"))
        _, root = cast("tuple[str, Element]", next(parser.read_events()))
        if _local(root.tag) != "RDF":
            return root
        holder = Element("xmpmeta")
        holder.append(root)
        return holder
    return Element("empty")


def _local(name: str) -> str:
    return name.rpartition("}")[2]
