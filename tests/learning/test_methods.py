import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import SVC

from eargrep.layer.methods import METHODS, Corpus
from eargrep.layer.methods.classifiers import Svm
from eargrep.layer.methods.corpus import Bags, dictionary_of
from eargrep.models.text_encoder import DEFAULT_TEXT_MODEL
from eargrep.vectors import sigmoid

TOPICS = [
    ["goat", "sheep", "cow", "barn", "bleat", "graze"],
    ["engine", "piston", "diesel", "motor", "idle", "rev"],
    ["rain", "thunder", "storm", "gale", "hail", "gust"],
]
RANDOM = np.random.default_rng(0)
TEXTS = [" ".join(RANDOM.choice(topic, 3, replace=False)) for topic in TOPICS for _ in range(20)]
TARGETS = np.repeat(np.eye(3, dtype=bool), 20, axis=0)
FOLDS = [np.arange(first, 60, 5) for first in range(5)]


def corpus(texts):
    return Corpus.embedded_by(DEFAULT_TEXT_MODEL, texts)


@pytest.mark.parametrize("name", METHODS)
def test_each_method_learns_and_survives_as_plain_arrays(name):
    prepared = METHODS[name].prepare(corpus(TEXTS), 6)
    assert prepared.accuracy(TARGETS, FOLDS) >= 0.9

    stored = io.BytesIO()
    np.savez(stored, allow_pickle=False, **prepared.fit(TARGETS))
    fitted = dict(np.load(io.BytesIO(stored.getvalue())))
    queries = ["Sheep bleating in a barn", "diesel engines idling", "thunder and hail", "quarterly tax return", "?"]
    confidence = METHODS[name].confidence(fitted, corpus(queries))
    assert confidence[:3].argmax(axis=1).tolist() == [0, 1, 2]
    assert confidence[:3].max(axis=1).min() > 0.55
    assert confidence[3:].max() < 0.3


@pytest.mark.parametrize("name", ["combined", "lsa"])
def test_accuracy_is_measured_on_held_out_examples(name):
    shuffled = TARGETS[np.random.default_rng(1).permutation(60)]
    assert METHODS[name].prepare(corpus(TEXTS)).accuracy(shuffled, FOLDS) < 0.55


def test_embeddings_know_words_that_no_example_holds():
    fitted = METHODS["embeddings"].prepare(corpus(TEXTS)).fit(TARGETS)
    guesses = METHODS["embeddings"].confidence(fitted, corpus(["lambs", "a tractor", "blizzard"]))
    assert guesses.argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("name", METHODS)
def test_texts_without_words_do_not_break_fitting(name):
    texts = ["???", "!!!"]
    fitted = METHODS[name].prepare(corpus(texts)).fit(np.eye(2, dtype=bool))
    assert np.isfinite(METHODS[name].confidence(fitted, corpus([*texts, "dog"]))).all()


@pytest.mark.parametrize("classes", [2, 5])
def test_svm_arrays_decide_as_scikit_learn_does(classes):
    random = np.random.default_rng(2)
    labels = np.arange(200) % classes
    points = random.normal(size=(200, 6)) + 2 * np.eye(6)[labels]
    kernel = (1 + points @ points[:100].T / 6) ** 3
    targets = np.eye(classes + 1, dtype=bool)[labels[:100] + 1]  # The first label has no example.
    confidence = Svm().confidence(Svm().fit(kernel[:100], targets), kernel[100:])

    reference = SVC(C=10, kernel="precomputed").fit(kernel[:100], labels[:100]).predict(kernel[100:])
    beats_every_rival = confidence.max(axis=1) > sigmoid(np.float32(-1.2))  # A margin of zero.
    assert beats_every_rival.mean() > 0.75
    assert (confidence.argmax(axis=1) - 1 == reference)[beats_every_rival].all()


@given(st.lists(st.lists(st.sampled_from(["a", "b", "cd", "ё"]), max_size=6), min_size=1, max_size=6))
def test_bags_count_as_scikit_learn_does(texts):
    known = ["a", "cd", "ё"]
    bags = Bags.of(texts, dictionary_of([known]))
    counts = CountVectorizer(analyzer=list, vocabulary=known).transform(texts).toarray()
    assert bags.totals(bags.counts).tolist() == counts.sum(axis=1).tolist()
    assert sorted(bags.counts) == sorted(counts[counts > 0])
