"""The words in file and folder names."""

import re
import unicodedata
from functools import cache
from pathlib import Path


class _Shapes(dict[int, str]):
    """A `str.translate` table from a character to its kind, as `re` has no classes for case or marks."""

    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        kinds = {"Lu": "A", "Lt": "A", "Ll": "a", "L": "x", "M": "m", "N": "0"}
        self[code] = kinds.get(category) or kinds.get(category[0], " ")
        return self[code]


# A: capital, a: small letter, s: the letter s, x: letter without case, m: combining mark, 0: digit.
_SHAPES = _Shapes({ord("s"): "s"})
_RUN = re.compile(r"[^ ]+")
_WORD = re.compile(
    r"""0+
    | AA+s(?![asm])             # UFOs
    | (?:Am*)?[as][asm]*        # Door
    | (?:Am*)+?(?=Am*[as])      # the DOOR of DOORWood
    | A[Am]*
    | x[xm]*""",
    re.VERBOSE,
)

_HEX = re.compile(r"(?=.*\d)[0-9a-f]+", re.IGNORECASE)
_NUMBERED_HEX_WORD = re.compile(
    r"\d{0,3}(bed|bee|beef|cab|cafe|dab|dead|facade|face|fade|faded|feed|bead|baa+)\d{0,4}", re.IGNORECASE
)
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_GAP = r"[ _.,-]{0,2}"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
# Words that are noise only in this company: "march", "zoom" and "new" can each describe a sound.
_NOISE = re.compile(
    rf"""(?<![^\W_])(?:
      [0-9a-f]{{8}}(?:[_-][0-9a-f]{{4}}){{3}}[_-][0-9a-f]{{12}}
    | (?:{_DAY}{_GAP})?{_MONTH}{_GAP}(?:{_DAY}{_GAP})?{_YEAR}
    | {_YEAR}{_GAP}{_MONTH}(?:{_GAP}{_DAY})?
    | \d\d?-?{_MONTH}-?\d\d
    | zoom(?:\d{{3,}}[a-z]{{0,2}}|[ _-]\d{{4}}|[ _-]?[hf]\d[a-z]?)
    | new[ _-]?(?:folder|recording)
    | (?:voice[ _-]?memos?)
    | (?:roll|reel|tape|card|disc|disk|side|slate|cut|set|pack|channel|mic|sample)[ _-]?\d+
    | \d+[ _-]?(?:bits?|k?hz|kbps|bpm|db|am|pm|ms|secs?|mins?)
    | \d+(?:st|nd|rd|th)
    )(?![^\W_])""",
    re.IGNORECASE | re.VERBOSE,
)
_HOUSEKEEPING = frozenset(
    """
    ste tr trk tk take takes track tracks day scene sc untitled unnamed unknown audio recording recordings
    recorded rec recorder final copy mix mixdown mono stereo lr ms xy ab ortf ch sfx fx sound sounds folder
    file files clip clips samples edit edited export exported version ver rev alt part pt vol volume cd
    session sessions project projects library libraries lib misc various general other others temp tmp
    backup bak draft raw master mastered normalized normalised processed original orig unsorted downloads
    desktop documents data media img vid dsc mvi dji gopr pxl tascam dr audiomoth utc freesound marker region
    wav bwf aif aiff aifc mp flac ogg oga opus aac wma caf mov mkv avi webm
    monday tuesday wednesday thursday friday saturday sunday
    an and are as at be by for from in is it its of on or the this that to with
    """.split()  # noqa: SIM905
)


def split_words(name: str) -> list[str]:
    """The words and numbers in `name`, composed (NFC), in their own case.

    >>> split_words("DOORWood_heavySlam02")
    ['DOOR', 'Wood', 'heavy', 'Slam', '02']
    """
    return _find(_WORD, unicodedata.normalize("NFC", name))


def name_text(stem: str) -> str:
    """The searchable text of a name: its words in order, then its compounds as they were typed.

    >>> name_text("ANMLDog_bigBark")
    'animals dog big Bark ANMLDog_bigBark'
    """
    stem = unicodedata.normalize("NFC", stem)
    words: list[str] = []
    compounds: list[str] = []
    for token in stem.split():
        runs = _find(_RUN, token)
        parts: list[str] = []
        for run in runs:
            if not words and not parts and run in _ucs():
                parts += _ucs()[run]
            else:
                # Splitting a hash would invent words: the "beef" in 3fa9beef.
                parts += [run] if len(run) >= 8 and _is_id(run) else _find(_WORD, run)
        words += parts
        if parts != runs or (len(runs) > 1 and any(map(str.isdigit, runs))):
            compounds.append("".join(char if char.isprintable() else " " for char in token))
    return " ".join(words + compounds)


def meaningful_words(text: str) -> list[str]:
    """The distinct lower-case words of `text` that could say something about a sound.

    >>> meaningful_words("ZOOM0042_Tr1 camera zoom (final) 2024-05-28")
    ['camera', 'zoom']
    """
    words: list[str] = []
    for run in _find(_RUN, _NOISE.sub(" ", unicodedata.normalize("NFC", text))):
        # Further on, a plain capitalised word such as STORM is only a word.
        if run in _ucs() and not (words and run.isupper()):
            words += _ucs()[run]
        elif not _is_id(run):
            words += (word.lower() for word in _find(_WORD, run) if _says_something(word))
    return [word for word in dict.fromkeys(words) if word not in _HOUSEKEEPING]


def _find(pattern: re.Pattern[str], text: str) -> list[str]:
    return [text[match.start() : match.end()] for match in pattern.finditer(text.translate(_SHAPES))]


def _says_something(word: str) -> bool:
    # One Chinese character or Korean syllable is a whole word.
    return word[0].isalpha() and (len(word) > 1 or unicodedata.east_asian_width(word) == "W")


def _is_id(run: str) -> bool:
    """Whether letters and digits are a hash or a serial number rather than numbered words."""
    if _HEX.fullmatch(run):
        return not _NUMBERED_HEX_WORD.fullmatch(run)
    parts = _find(_WORD, run)
    letters = [len(part) for part in parts if not part.isdigit()]
    return run.isascii() and len(parts) - len(letters) >= 2 and len(letters) >= 4 and max(letters) <= 3


@cache
def _ucs() -> dict[str, list[str]]:
    """The words for each Universal Category System CatID."""
    lines = Path(__file__).with_name("ucs.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")][1:]
    return {
        code: [word for word in dict.fromkeys(split_words(f"{category} {sub}")) if word not in ("general", "misc")]
        for code, category, sub in rows
        if category != "archived"  # MIX, RAW and TEST say nothing about a sound
    }
