"""`event:` against `said:` on the same audio, for different numbers of key events."""

import re
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import events_audio
from benchmarks.common import load, report
from benchmarks.events_audio import RATE, Corpus
from benchmarks.events_scoring import word_scores
from eargrep import Library
from eargrep.timeline import Segment

KEY_EVENTS = (1, 3, 6)
RUSSIAN = {"сказал": "s k a z aa l", "только": "t oo ll k a", "человек": "ch ae l ae vv ee k", "глаза": "g l a z aa"}
"""Frequent words, as festvox-ru spells their phones."""
_TESTED, _ENGLISH_SECONDS = 6, 300


def russian(voice: Path, folder: Path) -> Corpus:
    """The first ten sayings of each word teach. Later sentences are searched; their other words are cut by phones."""
    corpus, tested = Corpus(), defaultdict(list)
    sentences = {}
    for table in sorted((voice / "lab").glob("*.lab")):
        rows = [line.split() for line in table.read_text().splitlines()[1:] if line.strip()]
        times, phones = [0.0, *(float(row[0]) for row in rows)], [row[2] for row in rows]
        audio, said = voice / f"wav/{table.stem}.wav", []
        for word, spelling in RUSSIAN.items():
            wanted = _plain(spelling.split())
            firsts = (at for at in range(len(phones)) if _plain(phones[at : at + len(wanted)]) == wanted)
            said += [(word, Segment(times[at], times[at + len(wanted)])) for at in firsts]
        if any(len(corpus.examples[word]) < 10 for word, _span in said):
            for word, span in said:
                corpus.examples[word] += [f"{audio}@{span.start}-{span.end}"] * (len(corpus.examples[word]) < 10)
        elif any(len(tested[word]) < _TESTED for word, _span in said):
            others = [Segment(start, end) for start, end in zip(times[1::6], times[7::6], strict=False)]
            sentences[audio] = said + [("", one) for one in others if not any(one.intersects(s) for _, s in said)]
            for word, _span in said:
                tested[word].append(audio)
    path, pieces = folder / "audio/sentences.flac", []
    for audio, said in sentences.items():
        at = sum(map(len, pieces)) / RATE
        corpus.truth += [(str(path), at + span.start, at + span.end, word) for word, span in said]
        pieces.append(load(audio))
    events_audio.save(path, np.concatenate(pieces))
    corpus.examples = {word: examples for word, examples in corpus.examples.items() if tested[word]}
    return corpus


def english_excerpt(data: Path, folder: Path) -> Corpus:
    corpus = events_audio.english(data, folder)
    path = Path(corpus.truth[0][0])
    events_audio.save(path, load(path)[: _ENGLISH_SECONDS * RATE])
    return Corpus(corpus.examples, [word for word in corpus.truth if word[2] <= _ENGLISH_SECONDS])


def compare(data: Path, work: Path, voice: Path | None, most: int | None) -> None:
    for make, source, language in ((english_excerpt, data, "en"), (russian, voice, "ru")):
        if source is None:
            continue
        corpus, folder = events_audio.prepared(make, source, work)
        with Library(folder) as library:
            library.index(folder.parent / "audio", speech="always", language=language)
        scratch = work / "events/scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        rates = defaultdict(list)
        with Library(shutil.copytree(folder, scratch)) as library:
            for word in sorted(corpus.examples)[:most]:
                queries = {"said:": f"said:{word}"}
                for count in KEY_EVENTS:
                    library.detectors.teach(f"{word}{count}", corpus.examples[word], key_events=count)
                    queries[f"event:, up to {count} key events"] = f"event:{word}{count}"
                for way, query in queries.items():
                    scores = word_scores(library.search(query, limit=None), corpus.truth, word)
                    rates[way].append([np.mean(some > 0) for some in scores])
        for way, rows in rates.items():
            figures = "{:.3f}, {:.2%}".format(*np.mean(rows, axis=0))
            report(f"{language}, {len(rows)} words, {way} found, false acceptance", figures)


def _plain(phones: list[str]) -> list[str]:
    """Unstressed vowels are written in several ways, by their place in the word."""
    return [re.sub(r"^(a|ae|ay|e|i|y|ur)$", "V", phone) for phone in phones]
