import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import LinearSVC

from eargrep.events import svm
from eargrep.events.background import stock
from eargrep.events.candidates import screens
from eargrep.events.cascade import anchors_of
from eargrep.events.decoder import best_path, two_state_runs
from eargrep.events.neighbours import spread, warped_likeness
from eargrep.events.rates import FalseAlarms
from eargrep.events.scanning import FIND, merged
from eargrep.events.sheet import Sheet, Stretch
from eargrep.timeline import Segment
from eargrep.vectors import unit


def problem():
    rng = np.random.default_rng(0)
    signs = np.repeat([1, -1], [20, 80])
    vectors = (rng.normal(size=(100, 30)) / 6 + 0.05 * signs[:, None]).astype(np.float32)
    return vectors, svm.kernel("linear", vectors @ vectors.T), signs


def test_the_machine_is_liblinears():
    vectors, gram, signs = problem()
    fit = svm.fit(gram, signs, np.full(100, 0.5), np.arange(100))
    reference = LinearSVC(C=1, tol=1e-8).fit(vectors, signs).decision_function(vectors)
    assert fit.weights @ gram[fit.support] == pytest.approx(reference, abs=0.05)


def test_held_out_scores_match_fitting_without_the_group():
    _vectors, gram, signs = problem()
    groups, slack = np.arange(100) // 4, np.full(100, 20.0)
    without = svm.fit(gram, np.where(groups == 1, 0, signs), slack, groups)
    expected = without.weights @ gram[without.support, 4:8]
    assert svm.fit(gram, signs, slack, groups).held_out[4:8] == pytest.approx(expected, abs=0.01)


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=9), st.sampled_from([0.25, 1.25, 3.25]))
def test_two_state_runs_are_the_best_path(gains, cost):
    def worth(states):
        return np.dot(states, gains) - cost * np.abs(np.diff([0, *states, 0])).sum()

    states = np.zeros(len(gains))
    for first, stop in two_state_runs(np.array(gains), cost):
        states[first:stop] = 1
    assert worth(states) == max(map(worth, itertools.product((0, 1), repeat=len(gains))))


def test_the_best_path_ignores_a_blip():
    assert best_path(np.eye(2)[[0, 0, 1, 0, 0, 1, 1, 1]], 1.2).tolist() == [0, 0, 0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("candidate", screens(True, (5, 12)), ids=str)
def test_a_screens_filter_equals_its_vectors_whatever_lies_beside(candidate):
    first, second = (Stretch(stock().features.during(span)) for span in (Segment(0, 4), Segment(9, 12)))
    alone, both = Sheet([second], 14, 21), Sheet([first, second], 14, 21)
    anchors = anchors_of(alone, 2)
    vectors = candidate.vectors(alone, anchors)
    weights = np.random.default_rng(0).normal(size=vectors.shape[1]).astype(np.float32)
    response = candidate.respond(both, weights, anchors + both.starts[1] - alone.starts[0])
    assert response == pytest.approx(vectors @ weights, abs=0.05)


def test_a_short_find_inside_a_long_one_leaves_one_of_them():
    long = np.array([(1, 2, 4, 0.6), (1, 10, 12, 0.3)], FIND)
    short = np.array([(1, 1.5, 2.1, 0.7), (1, 3, 3.5, 0.9), (1, 10, 10.5, 0.8), (2, 10, 10.5, 0.1)], FIND)
    kept = sorted(find[:3] for find in merged(short, long).tolist())
    assert kept == [(1, 1.5, 2.1), (1, 2, 4), (1, 10, 10.5), (2, 10, 10.5)]


def test_warped_likeness_is_the_best_path():
    rng = np.random.default_rng(0)
    asked, known = unit(rng.normal(size=(2, 3, 4))), unit(rng.normal(size=(3, 6, 4)))
    paths = [path for path in itertools.product(range(6), repeat=3) if set(np.diff(path)) <= {0, 1, 2}]
    expected = [
        [max(np.sum(one * other[list(p)]) - 0.08 * np.sum(np.diff(p) != 1) for p in paths) for other in known]
        for one in asked
    ]
    assert warped_likeness(asked, known) == pytest.approx(np.array(expected), abs=1e-5)


def test_a_find_takes_after_the_windows_that_sound_like_it():
    one, other = (Stretch(stock().features.during(span)) for span in (Segment(0, 2), Segment(200, 202)))
    sheet = Sheet([one] * 9 + [other] * 9 + [Stretch(stock().features.during(Segment(300, 362)))], 14, 21)
    anchors = np.append(sheet.starts[:-1], sheet.starts[-1] + np.arange(0, 1500, 25)) + 25
    known = spread(sheet, anchors, np.arange(78), np.repeat([0.4, 1.0, 0.2, 0.8, 0.0], [1, 8, 8, 1, 60]))
    assert known.evidence[0] > 0.7 > 0.5 > known.evidence[17]
    lifted, sunk = known.reconsider(sheet, anchors[[3, 12]], np.array([0.6, 0.6]))
    assert lifted > 0.7 > 0.5 > sunk
    strangers = replace(known, familiar=known.familiar + 100)
    assert strangers.reconsider(sheet, anchors[[3, 12]], np.array([0.6, 0.6])) == pytest.approx([0.6, sunk])


def test_false_alarms_are_extrapolated_beyond_those_seen():
    peaks = 0.05 * np.random.default_rng(0).exponential(size=2000)
    alarms = FalseAlarms(np.sort(peaks[peaks < 0.4])[::-1], hours=2)
    assert alarms.per_hour(0.45) == pytest.approx(1000 * np.exp(-9), rel=0.7)
    assert alarms.per_hour(alarms.threshold(3)) == pytest.approx(3, rel=0.15)
