"""Query text to query objects. Whatever isn't plainly syntax is just words."""

import math
import re
from dataclasses import dataclass, field

from eargrep.errors import InputError, QueryError
from eargrep.examples import Example, ExampleReader
from eargrep.search.query import (
    LABEL_AXES,
    RANGE_FIELDS,
    SOURCES,
    Clause,
    Event,
    Filter,
    InPath,
    InRange,
    Label,
    Like,
    Query,
    Term,
    Then,
    Words,
)
from eargrep.text.words import words
from eargrep.timeline import parse_time

MAX_QUERY_CHARACTERS = 2000
MAX_QUERY_PARTS = 32

_SOURCE_FIELDS = {"sound": "sound", "name": "name", "said": "speech"}
_BY = {f"by:{name}": source for written, source in _SOURCE_FIELDS.items() for name in (written, source)}
_FIELDS = (*_SOURCE_FIELDS, "like", "event", "path", *LABEL_AXES, *RANGE_FIELDS)
_TOKEN = re.compile(
    r"""(?P<minus>-(?=[^\s\-\d])|NOT\ +(?=\S))?
    (?:(?P<field>[A-Za-z]+):(?=\S))?
    (?:["“„](?P<quoted>[^"“”]*)["“”](?P<tail>@\S*)?(?!\w)|(?P<bare>\S+))""",
    re.VERBOSE,
)
# No sentence begins with one of these and a colon, or has one after a minus, a THEN or another field.
_SPACED_FIELD = re.compile(
    r"""((?:^\s*|(?<!\S)(?:-|THEN\S*\ +|-?\w+:(?:"[^"]*"|[^\s"]+)\ +))
    (?:like|event|said|category|ono|feel|genre|by(?=:\ +(?:sound|name|said|speech)\b))):\ +(?=\S)""",
    re.VERBOSE,
)
# Nor does one go on like this, though it may with "rate: 120".
_SPACED_FILTER = re.compile(r"(?<![^\s-])(duration|channels|rate(?=: +(?:\S*\.\.|[<>]|\d{4}|\S+k))): +(?=[\d.<>])")
_LAYOUTS = {"mono": 1.0, "stereo": 2.0, "5.1": 6.0, "7.1": 8.0}
_NUMBER = re.compile(r"(\d{1,9}(?:\.\d*)?|\.\d+)(k(?:hz)?|hz|ms|s|m(?:in)?|h)?", re.ASCII)
_UNITS: dict[str, dict[str, float]] = {
    "duration": {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600},
    "rate": {"": 1, "hz": 1, "k": 1000, "khz": 1000},
}


@dataclass
class _Draft:
    sources: tuple[str, ...]
    plain: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    wanted: list[Term | Filter] = field(default_factory=list)
    unwanted: list[Term | Filter] = field(default_factory=list)

    def clause(self) -> Clause | None:
        """None if it asks for nothing."""
        text = " ".join(self.plain)
        wanted = [Words(text, self.sources, tuple(self.phrases)), *self.wanted] if words(text) else self.wanted
        if not wanted:
            return None
        return Clause(
            tuple(part for part in wanted if isinstance(part, Term)),
            tuple(part for part in self.unwanted if isinstance(part, Term)),
            tuple(part for part in wanted if isinstance(part, Filter)),
            tuple(part for part in self.unwanted if isinstance(part, Filter)),
        )


def parse(text: str, example: ExampleReader = Example.parse) -> Query:
    """`example` reads the value of `like:`.

    >>> str(parse("rain -thunder duration:..3"))
    '"rain" by sound, name, speech; duration from 0 to 3; without "thunder" by sound, name, speech'
    """
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(f"the query has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}")
    text = re.sub(r"[\x00-\x1f\x7f]", " ", text)
    text = _SPACED_FILTER.sub(r"\1:", _SPACED_FIELD.sub(r"\1:", text))
    query: Query | None = None
    tokens = list(_TOKEN.finditer(text))
    sources = tuple(dict.fromkeys(filter(None, (_BY.get(token[0].lower()) for token in tokens)))) or SOURCES
    tokens = [token for token in tokens if token[0].lower() not in _BY]
    draft, gap, parts, last_then = _Draft(sources), 0.0, 0, 0
    for at, token in enumerate(tokens):
        try:
            fields_beside = sum(map(_is_field, tokens[max(0, at - 1) : at + 2]))
            if token[0].upper() in ("AND", "OR") and fields_beside >= (1 if token[0].isupper() else 2):
                if token[0].upper() == "OR":
                    raise InputError("OR joins only plain words, since every field must hold. Search for each in turn")
                continue
            if re.match("THEN(/|$)", token[0]):
                query = _extend(query, draft, gap, "THEN needs something to search for before it")
                draft, gap, last_then = _Draft(sources), _gap(token[0]), token.start()
                parts += 1
            else:
                parts += _add(draft, token, example, is_last=not text[token.end() :].strip())
            if parts > MAX_QUERY_PARTS:
                raise InputError(f"the query has more than {MAX_QUERY_PARTS} fields, exclusions and THENs")
        except InputError as error:
            raise QueryError(str(error), text, token.start()) from None
    problem = "the query only excludes: add something to search for" if draft.unwanted else "the query has no words"
    try:
        return _extend(query, draft, gap, "THEN needs something to search for after it" if query else problem)
    except InputError as error:
        raise QueryError(str(error), text, last_then) from None


def _is_field(token: re.Match[str]) -> bool:
    return (token["field"] or "").lower() in _FIELDS


def _extend(query: Query | None, draft: _Draft, gap: float, problem: str) -> Query:
    clause = draft.clause()
    if clause is None or (not clause.terms and (query or problem.startswith("THEN"))):
        raise InputError(problem)
    return Then(query, clause, gap) if query else clause


def _gap(token: str) -> float:
    if token == "THEN":
        return Then.gap
    gap = _number("duration", token.removeprefix("THEN/"))
    if gap is None:
        raise InputError("THEN/ takes a number of seconds, as in THEN/30")
    return gap


def _add(draft: _Draft, token: re.Match[str], example: ExampleReader, is_last: bool) -> bool:
    """Whether the token was more than plain words."""
    name = (token["field"] or "").lower()
    is_quoted = token["quoted"] is not None
    value = token["quoted"] + (token["tail"] or "") if is_quoted else token["bare"]
    if _is_field(token):
        if not is_quoted and value[0] in '"“„':
            raise InputError(f"the quote after {name}: is never closed")
        (draft.unwanted if token["minus"] else draft.wanted).append(_field(name, value, is_quoted, example))
        return True
    if name:
        _refuse_misspelt_field(name, value, is_quoted)
        value = f"{token['field']}: {value}"
    elif is_last and not is_quoted and value[:-1] in _FIELDS and value[-1] == ":":
        raise InputError(f"{value} needs a value right after it")
    phrases = (value,) if is_quoted and words(value) else ()
    if token["minus"] and words(value):
        draft.unwanted.append(Words(value, phrases=phrases))
        return True
    draft.plain.append(value)
    draft.phrases += phrases
    return False


def _refuse_misspelt_field(name: str, value: str, is_quoted: bool) -> None:
    import difflib

    near = difflib.get_close_matches(name, _FIELDS, 1, 0.8 if not (is_quoted or ".." in value) else 0.6)
    if near and len(name) > 3:
        raise InputError(
            f"there is no field {name}: (did you mean {near[0]}:?). For plain text, add a space after the colon"
        )


def _field(name: str, value: str, is_quoted: bool, example: ExampleReader) -> Term | Filter:
    if not value.strip():
        raise InputError(f"{name}: needs a value right after it")
    if name in _SOURCE_FIELDS:
        if not words(value):
            raise InputError(f"{name}: needs words")
        is_phrase = name == "said" or (name == "name" and is_quoted)
        return Words(value, (_SOURCE_FIELDS[name],), (value,) if is_phrase else ())
    if name in RANGE_FIELDS:
        return _range(name, value)
    if name in LABEL_AXES:
        return Label(name, value)
    if name == "like":
        return Like(example(value))
    return Event(value) if name == "event" else InPath(value)


def _range(name: str, value: str) -> InRange:
    if (compared := re.fullmatch("([<>])(=?)(.+)", value)) and (bound := _number(name, compared[3])) is not None:
        if not compared[2]:
            bound = math.nextafter(bound, math.inf if compared[1] == ">" else 0)
        return InRange(name, bound, math.inf) if compared[1] == ">" else InRange(name, 0, bound)
    first, dots, second = re.sub(r"(?<=\w)-(?=\d)", "..", value).partition("..")
    low = _number(name, first) if first else 0.0
    high = (_number(name, second) if second else math.inf) if dots else low
    if low is None or high is None or value == "..":
        raise InputError(f"{name}: takes a number or a range, such as 2, 2..5, ..5 or 2..")
    if high < low:
        raise InputError(f"the range {value} ends before it starts")
    if name == "duration" and not dots:  # No file lasts exactly three seconds.
        slack = min(0.5, low / 4)
        return InRange(name, low - slack, high + slack)
    return InRange(name, low, high)


def _number(name: str, text: str) -> float | None:
    text = text.lower()
    if name == "channels":
        return float(text) if re.fullmatch("[0-9]{1,9}", text) else _LAYOUTS.get(text)
    if (number := _NUMBER.fullmatch(text)) and (number[2] or "") in _UNITS[name]:
        is_kilohertz = name == "rate" and not number[2] and float(number[1]) < 1000  # No file's rate is so low.
        return round(float(number[1]) * _UNITS[name]["k" if is_kilohertz else number[2] or ""], 6)
    return parse_time(text) if name == "duration" else None
