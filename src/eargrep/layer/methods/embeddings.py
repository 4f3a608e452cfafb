"""Sentence embeddings as a space, alone or joined with the TF-IDF of the very words."""

from itertools import pairwise

import numpy as np

from eargrep.layer.methods.corpus import Arrays, Bags, Corpus, dictionary_of
from eargrep.vectors import pack, unit

_SHARPNESS = 2.0
_TERM_WEIGHT = 0.4
_PIECE = 4


class Embeddings:
    """Embeddings know that a goat is an animal. Terms know model numbers, places and the house's jargon."""

    def __init__(self, *, with_terms: bool) -> None:
        self._with_terms = with_terms

    def fit(self, examples: Corpus, size: int) -> Arrays:
        return {"examples": pack(examples.vectors), **(_index_terms(examples) if self._with_terms else {})}

    def likeness(self, fitted: Arrays, texts: Corpus) -> np.ndarray:
        # Texts are rounded as the examples were, which keeps the kernel among examples positive definite.
        kernel = unit(pack(texts.vectors)) @ unit(fitted["examples"]).T
        # Zero for unrelated texts, so that they get no label.
        kernel = np.expm1(_SHARPNESS * kernel) / np.float32(np.expm1(_SHARPNESS))
        if self._with_terms:
            _add_shared_terms(kernel, fitted, texts)
        return np.asarray(kernel)

    def familiarity(self, fitted: Arrays, texts: Corpus) -> np.ndarray:
        return np.ones(len(texts.texts), np.float32)


def _terms(corpus: Corpus) -> list[list[str]]:
    """Each text's stems, their pairs and their pieces, once each."""
    return [list({*stems, *map(" ".join, pairwise(stems)), *_pieces(stems)}) for stems in corpus.stems]


def _pieces(stems: list[str]) -> list[str]:
    marked = (f"<{stem[:30]}>" for stem in stems)
    return ["#" + stem[first : first + _PIECE] for stem in marked for first in range(len(stem) - _PIECE + 1)]


def _index_terms(examples: Corpus) -> Arrays:
    """For each term, the examples that hold it."""
    terms = _terms(examples)
    dictionary = dictionary_of(terms)
    bags = Bags.of(terms, dictionary)
    rarity = bags.rarity()
    return {
        "dictionary": dictionary,
        "rarity": rarity,
        "holders": bags.rows[np.argsort(bags.columns, kind="stable")].astype(np.int32),
        "bounds": np.cumsum([0, *np.bincount(bags.columns, minlength=len(dictionary))], dtype=np.int32),
        "lengths": _lengths(bags, rarity, terms),
    }


def _lengths(bags: Bags, rarity: np.ndarray, terms: list[list[str]]) -> np.ndarray:
    """Of each text's TF-IDF vector. A term that no example holds counts as the rarest."""
    unknown = np.array(list(map(len, terms))) - bags.totals(bags.counts)
    return np.asarray(np.sqrt(bags.totals(rarity[bags.columns] ** 2) + unknown * rarity.max() ** 2 + 1e-6), np.float32)


def _add_shared_terms(kernel: np.ndarray, fitted: Arrays, texts: Corpus) -> None:
    terms = _terms(texts)
    bags = Bags.of(terms, fitted["dictionary"])
    lengths = _lengths(bags, fitted["rarity"], terms)
    by_text = np.split(bags.columns, np.searchsorted(bags.rows, range(1, len(terms))))
    for row, columns, length in zip(kernel, by_text, lengths, strict=True):
        firsts = fitted["bounds"][columns]
        sizes = fitted["bounds"][columns + 1] - firsts
        holders = fitted["holders"][np.repeat(firsts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())]
        shared = np.bincount(holders, np.repeat(fitted["rarity"][columns] ** 2, sizes), len(row))
        row += _TERM_WEIGHT / length * shared / fitted["lengths"]
