"""Other ways to write the same spoken words: numbers in digits or in words, and common abbreviations."""

import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import Any

from eargrep.models import hub
from eargrep.text.spoken import tokens
from eargrep.text.words import STOP_WORDS

Wording = tuple[str, ...]

_MOST_WORDINGS = 200
_LONGEST_NAME = 4  # As in "quatre-vingt-dix-neuf".
_DIGITS = re.compile(r"([0-9]{1,15})(st|nd|rd|th)?")
_MULTIPLIERS = (100, 1000, 10_000, 10**6, 10**9)
_NAMED = (*range(100), *range(200, 1000, 100), *_MULTIPLIERS)
_MONTHS = frozenset(
    "january february march april may june july august september october november december".split()  # noqa: SIM905
)
_ABBREVIATIONS = (
    ("mr", "mister"), ("mrs", "missus"), ("dr", "doctor"), ("st", "saint"), ("st", "street"), ("ok", "okay"),
    ("vs", "versus"), ("prof", "professor"), ("percent", "per cent"), ("etc", "et cetera"),
)  # fmt: skip


def wordings(said: Sequence[str], languages: Sequence[str]) -> list[Wording]:
    """The words as given, then their other forms.

    >>> wordings(["twenty", "cats"], ["en"])
    [('twenty', 'cats'), ('20', 'cats')]
    """
    choices: list[list[Wording]] = []
    at = 0
    while at < len(said):
        length, forms = _forms(said[at:], languages)
        forms = [tuple(said[at : at + length]), *forms]
        if at and said[at - 1] in _MONTHS:
            forms += _days(forms)
        choices.append(list(dict.fromkeys(forms)))
        at += length
    return [sum(choice, ()) for choice in islice(product(*choices), _MOST_WORDINGS)]


def _forms(said: Sequence[str], languages: Sequence[str]) -> tuple[int, list[Wording]]:
    """How many words at the start belong together, and the other ways to write them."""
    if digits := _DIGITS.fullmatch(said[0]):
        return 1, [form for language in languages for form in _spelled(int(digits[1]), language, bool(digits[2]))]
    length, value, is_ordinal, language = max((*_read(said, language), language) for language in languages)
    if length:
        written = _ordinal(value) if is_ordinal else str(value)
        # Of a single word, the other spellings would be its grammatical cases.
        return length, [(written,), *(_spelled(value, language, is_ordinal) if length > 1 else ())]
    pairs = [(tuple(short.split()), tuple(long.split())) for short, long in _ABBREVIATIONS]
    pairs = [(given, other) for pair in pairs for given, other in (pair, pair[::-1]) if given == (*said[: len(given)],)]
    return (len(pairs[0][0]) if pairs else 1), [other for _given, other in pairs]


def _ordinal(value: int) -> str:
    return f"{value}{'th' if value % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(value % 10, 'th')}"


def _days(forms: list[Wording]) -> list[Wording]:
    """In a date, 13 and 13th are both said "thirteenth"."""
    days = {int(digits[1]) for form in forms if (digits := _DIGITS.fullmatch(" ".join(form))) and int(digits[1]) <= 31}
    return [form for day in days for form in ((str(day),), (_ordinal(day),), *_spelled(day, "en", is_ordinal=True))]


def _read(said: Sequence[str], language: str) -> tuple[int, int, bool]:
    """The number that the words begin with: how many words it takes, its value, and whether it is an ordinal."""
    if language == "en" and said[0] == "a" and said[1:] and said[1] in ("hundred", "thousand", "million", "billion"):
        said = ["one", *said[1:]]
    if language != "en" and said[0] in STOP_WORDS:  # Such as "on", which is ten in Turkish.
        return 0, 0, False
    names = _names(language)
    parts: list[int] = []
    at = taken = 0
    is_ordinal = False
    while at < len(said) and not is_ordinal:
        if parts and parts[-1] >= 100 and said[at] == "and":
            at += 1
        lengths = [size for size in range(1, _LONGEST_NAME + 1) if " ".join(said[at : at + size]) in names]
        if not lengths:
            break
        size = min(lengths[-1], len(said) - at)
        value, ordinal = names[" ".join(said[at : at + size])]
        if not parts or (value < parts[-1] and parts[-1] % 10 ** len(str(value)) == 0):
            parts.append(value)
        elif value in _MULTIPLIERS and parts[-1] < value:
            parts = [*(part for part in parts if part >= value), value * sum(part for part in parts if part < value)]
        elif len(parts) == 1 and 10 < parts[0] < 21 and 10 <= value < 100:  # A year.
            parts = [parts[0] * 100 + value]
        else:
            break
        at = taken = at + size
        is_ordinal = ordinal
    return taken, sum(parts), is_ordinal


def _spelled(value: int, language: str, is_ordinal: bool) -> list[Wording]:
    from unicode_rbnf import FormatPurpose

    engine = _engine(language)
    if engine is None or (is_ordinal and language != "en"):
        return []
    purposes = [FormatPurpose.ORDINAL] if is_ordinal else [FormatPurpose.CARDINAL, FormatPurpose.YEAR]
    texts: list[str] = []
    for purpose in purposes:
        try:
            texts += engine.format_number(value, purpose).text_by_ruleset.values()
        except Exception:  # Where a language lacks a rule, the errors share no base class.
            continue
    if language == "en":
        texts += [re.sub(r"hundred (?=\w)", "hundred and ", text) for text in texts]
        texts += [re.sub(r"^one (?=hundred|thousand|million)", "a ", text) for text in texts]
    return list(dict.fromkeys(filter(None, (tuple(tokens(text.replace("\u00ad", ""))) for text in texts))))


@cache
def _engine(language: str) -> Any:
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language) if language in RbnfEngine.get_supported_languages() else None


@cache
def _names(language: str) -> dict[str, tuple[int, bool]]:
    """The value of each simple number's name, and whether it is an ordinal. Listing them is slow, so it is kept."""

    def write(folder: Path) -> None:
        names: dict[str, tuple[int, bool]] = {}
        for is_ordinal, value in product((False, True), _NAMED):
            for form in _spelled(value, language, is_ordinal):
                if value < 100 or len(form) == 1:
                    names.setdefault(" ".join(form), (value, is_ordinal))
                elif value in _MULTIPLIERS and len(form) == 2:  # Without its "one"; but not "ten thousand".
                    names.setdefault(form[1], (1000 if value == 10_000 and len(form[1]) > 1 else value, is_ordinal))
        if language == "ru":  # Its multipliers change with the number before them.
            names |= {"миллионов": (10**6, False), "миллиардов": (10**9, False)}
        (folder / "names.json").write_text(json.dumps(names))

    folder = hub.converted(f"numbers-{language}", "names2", write)
    return dict(json.loads((folder / "names.json").read_bytes()))
