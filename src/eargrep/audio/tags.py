"""One vocabulary for the tags of every format: which to keep, what to call them, which describe the sound."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from eargrep.text.names import split_words

MAX_TAG_CHARACTERS = 10_000
MAX_TAGS = 200
_MAX_KEY_CHARACTERS = 64

Field = tuple[str, str]
"""A name and a value as the file spells them."""

_DESCRIPTIVE = (
    "title", "subtitle", "description", "comment", "note", "keywords", "subject", "category", "subcategory",
    "genre", "mood", "instrument", "species", "track names",
)  # fmt: skip

# Keys that are read by name keep a value that another key repeats.
_PREFERRED = {*_DESCRIPTIVE, "timestamp", "origination date", "origination time"}

# Other spellings of our keys, in lower case without spaces.
_SPELLINGS = {
    "title": "tracktitle mediatracktitle fxname displayname songtitle",
    "subtitle": "tit3",
    "description": "desc synopsis longdescription bwdescription bwfdescription",
    "comment": "comments usercomments logcomment mediacomment",
    "note": "notes",
    "keywords": "keyword tags",
    "category": "mediacategory usercategory vendorcategory categoryfull",
    "subcategory": "subcategory mediasubcategory",
    "cat id": "catid",
    "mood": "tmoo",
    "species": "speciesmanualid speciesautoid",
    "artist": "artists author creator",
    "album artist": "albumartist",
    "track": "tracknumber",
    "disc": "discnumber",
    "date": "year createdate",
    "bpm": "tbpm tempo beatsperminute",
    "copyright": "rights",
    "lyrics": "unsyncedlyrics",
    "tape": "tapename",
    "originator": "bwforiginator bworiginator",
    "originator reference": "bwforiginatorreference bworiginatorref",
    "origination date": "bwforiginationdate",
    "origination time": "bwforiginationtime",
}
_KEYS = {spelling: key for key, spellings in _SPELLINGS.items() for spelling in spellings.split()}

# Matched against a key in lower case without spaces.
_NOISE = re.compile(
    r"encod|codinghistory|umid$|musicbrainz|acoustid|replaygain|r128|itun|priv$|^id3v2priv|picture|coverart"
    r"|artwork|waveform|brands?$|version$|^wmfsdk|^mediaprimary|^mediasecondary|^handler|^vendorid|^statistics"
    r"|timereference|timecode|samplerate|framerate|bitrate|bitdepth|duration|loudness|truepeak|peakvalue"
    r"|averagelevel|^numberof|total$|^total|^ufi|^chapter\d|^cuesheet|deviceconformance|aspectratio"
    r"|^(bps|isvbr|tlen|tcmp|cpil|pgap|compilation|gaplessplayback|mediatype|language|creationtime|channels"
    r"|speed|ubits|circled|tr[lr]|tr\d+|swver|length|te|trackc|discc|showmovement|mimetype)(eng)?$"
)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_BINARY = re.compile("[\x01-\x08\x0e-\x1a\ufffd]")
# A track called "Boom" holds a microphone on a pole, not an explosion.
_MICROPHONE = re.compile(
    r"(boom|lav|mix[lr]?|mid|side|left|right|[lrms]|tr(ack|k)?|ch|in(put)?)(?![a-z])", re.IGNORECASE
)
_OUT_OF = re.compile(r"/\d+$")


def clean(value: str) -> str:
    """`value` on one line, cut to the limit and safe for SQLite and terminals; empty if it is binary."""
    value = value.strip("\0 \t\r\n")[:MAX_TAG_CHARACTERS]
    if len(_BINARY.findall(value)) * 4 > len(value):
        return ""
    return " ".join(_CONTROL.sub(" ", value).split())


def collect(fields: Iterable[Field]) -> dict[str, str]:
    """Tags from raw fields. Files repeat themselves across chunks, so each value is kept once."""
    named = [(key, value) for name, value in fields if (key := _key(name[: 4 * _MAX_KEY_CHARACTERS]))]
    named.sort(key=lambda field: field[0] not in _PREFERRED)
    tags: dict[str, str] = {}
    seen: set[str | Field] = set()
    for key, raw in named:
        value = clean(raw)
        if key in ("track", "disc"):
            value = _OUT_OF.sub("", value)
        # Scene 1 and take 1 are two facts, not a repeat.
        identity = (key, value.lstrip("0")) if value.isdigit() else value.casefold()
        if not value or identity in seen:
            continue
        seen.add(identity)
        if key in tags:
            tags[key] = f"{tags[key]}; {value}"[:MAX_TAG_CHARACTERS]
        elif len(tags) < MAX_TAGS:
            tags[key] = value
    return tags


def descriptive_text(tags: Mapping[str, str]) -> str:
    """The values that say what a file sounds like, as sentences: no ids, dates, software or people.

    >>> descriptive_text({"artist": "Ann", "title": "Door", "comment": "Creaks, then slams."})
    'Door. Creaks, then slams'
    """
    tracks = [name for name in tags.get("track names", "").split("; ") if not _MICROPHONE.match(name)]
    described = {**tags, "track names": "; ".join(tracks)}
    values = (described.get(key, "").rstrip(". ") for key in _DESCRIPTIVE)
    return ". ".join(value for value in values if any(map(str.isalpha, value)))


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """Our name for a field, or nothing if it is technical noise."""
    words = [word.lower() for word in split_words(name.removeprefix("WM/"))]
    squashed = "".join(words)
    if _NOISE.search(squashed):
        return ""
    if re.fullmatch(r"tr(ac)?k\d+", squashed):
        return "track names"
    # FFmpeg appends the language: "lyrics-eng", "comment-fra".
    if len(words) == 2 and words[0] in ("lyrics", "comment", "title", "description") and len(words[1]) == 3:
        return words[0]
    return _KEYS.get(squashed, " ".join(words)[:_MAX_KEY_CHARACTERS])
