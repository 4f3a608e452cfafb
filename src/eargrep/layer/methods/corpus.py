"""Texts as the methods read them: as stems, as numbered terms, and as sentence embeddings."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eargrep.models.text_encoder import text_encoder
from eargrep.text.words import content_words, stem_all

Arrays = dict[str, np.ndarray]
_MAX_WORDS = 100


@dataclass(frozen=True)
class Corpus:
    texts: Sequence[str]
    embed: Callable[[Sequence[str]], np.ndarray]
    """Gives unit vectors. Only the methods that need them call it."""

    @classmethod
    def embedded_by(cls, text_model: str, texts: Sequence[str]) -> "Corpus":
        return cls(texts, lambda some: text_encoder(text_model).embed_all(some))

    @cached_property
    def stems(self) -> list[list[str]]:
        return [stem_all(content_words(text)[:_MAX_WORDS]) for text in self.texts]

    @cached_property
    def vectors(self) -> np.ndarray:
        return self.embed(self.texts)

    def batches(self, size: int) -> Iterator["Corpus"]:
        return (Corpus(self.texts[first : first + size], self.embed) for first in range(0, len(self.texts), size))


@dataclass(frozen=True)
class Bags:
    """A sparse [texts, terms] matrix of counts, in the order of its rows."""

    rows: np.ndarray
    columns: np.ndarray
    counts: np.ndarray
    shape: tuple[int, int]

    @classmethod
    def of(cls, texts: Sequence[Sequence[str]], dictionary: np.ndarray) -> "Bags":
        """Terms that the dictionary lacks are left out."""
        codes = _codes(term for terms in texts for term in terms)
        rows = np.repeat(np.arange(len(texts)), [len(terms) for terms in texts])
        columns = np.searchsorted(dictionary, codes) % len(dictionary)
        known = dictionary[columns] == codes
        cells, counts = np.unique(rows[known] * len(dictionary) + columns[known], return_counts=True)
        return cls(*np.divmod(cells, len(dictionary)), counts.astype(np.float32), (len(texts), len(dictionary)))

    def rarity(self) -> np.ndarray:
        """Each term's inverse document frequency."""
        holders = np.bincount(self.columns, minlength=self.shape[1])
        return np.asarray(1 + np.log((1 + self.shape[0]) / (1 + holders)), np.float32)

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Values that are given by cell, summed by text."""
        totals = np.zeros((self.shape[0], *values.shape[1:]), np.float32)
        firsts = np.flatnonzero(np.diff(self.rows, prepend=-1))
        totals[self.rows[firsts]] = np.add.reduceat(values, firsts)
        return totals


def dictionary_of(texts: Iterable[Sequence[str]]) -> np.ndarray:
    """Sorted checksums stand for the terms: they load and compare far faster than strings."""
    return np.unique(_codes(["", *(term for terms in texts for term in terms)]))  # The blank keeps it from being empty.


def _codes(terms: Iterable[str]) -> np.ndarray:
    return np.fromiter((zlib.crc32(term.encode()) for term in terms), np.uint32)
