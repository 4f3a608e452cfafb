"""Everything about transcripts that needs no model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eargrep.errors import InputError
from eargrep.speech.alignment import split_words, token_frames, word_steps
from eargrep.speech.decoder import looping_tokens
from eargrep.speech.encoder import merge_frames
from eargrep.speech.plan import plan
from eargrep.speech.subtitles import parse_subtitles, read_subtitles
from eargrep.speech.wordings import wordings
from eargrep.text.passage import Word, divide, pack_words, text_of, unpack_words
from eargrep.text.spoken import likeness, tokens

SRT = "1\n00:00:01,500 --> 00:00:03,000\n<i>Hello</i> there,\nR&amp;D\n\n2\n00:01:04,000 --> 00:01:05,250\n{\\an8}42\n"
VTT = """WEBVTT - a title

NOTE nobody says this

opening
00:01.500 --> 00:03.000 align:start
<v Ann>Hello <00:02.000><c>there,</c>
R&amp;D

NOTE
nor this

second cue
01:04.000 --> 01:05.250
42
"""


@pytest.mark.parametrize(
    "text", [SRT, VTT, SRT.replace("\n\n", "\n"), SRT.replace("\n", "\n\n"), SRT.replace(",", ".", 2), "\n" + SRT]
)
def test_subtitles_give_their_words_and_nothing_else(text):
    words = parse_subtitles(text)
    assert text_of(words) == "Hello there, R&D 42"
    assert [(word.start, word.end) for word in words] == [(1.5, 3.0)] * 3 + [(64.0, 65.25)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_subtitles_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "a.srt").write_bytes(SRT.replace("Hello", "Héllo").replace("\n", "\r\n").encode(encoding))
    assert text_of(read_subtitles(tmp_path / "a.srt")) == "Héllo there, R&D 42"


def test_rolling_captions_say_each_line_once():
    cues = ["00:01.000 --> 00:02.000\none", "00:02.000 --> 00:02.010\none", "00:02.010 --> 00:04.000\none\ntwo"]
    assert text_of(parse_subtitles("WEBVTT\n\n" + "\n\n".join(cues))) == "one two"


def test_unreadable_times_name_their_line():
    with pytest.raises(InputError, match="line 7"):
        parse_subtitles(SRT.replace("00:01:04", "00:0l:04"))


@given(st.lists(st.sampled_from([*VTT.split("\n"), *SRT.split("\n"), "9:99 --> 1", "5 --> 2"]) | st.text(max_size=8)))
def test_any_text_is_refused_or_gives_words_in_order(lines):
    try:
        words = parse_subtitles("\n".join(lines))
    except InputError:
        return
    assert [word.start for word in words] == sorted(word.start for word in words)
    assert all(word.start <= word.end for word in words)


@given(st.lists(st.tuples(st.text(min_size=1, max_size=20), st.floats(0, 1e6), st.floats(0, 600), st.floats(0, 1))))
def test_words_survive_storage_and_division(rows):
    words = [Word(text, start, start + length, confidence) for text, start, length, confidence in rows]
    for word, stored in zip(words, unpack_words(*pack_words(words)), strict=True):
        assert stored.text == word.text
        assert stored[1:] == pytest.approx(word[1:], abs=0.006, rel=0)
    assert [word for passage in divide(words) for word in passage] == words


@pytest.mark.parametrize(
    ("language", "digits", "spelled"),
    [
        ("en", "20", "Twenty"),
        ("en", "125 cats", "one hundred and twenty-five cats"),
        ("en", "2,500", "two thousand five hundred"),
        ("en", "in 1984", "in nineteen eighty-four"),
        ("en", "21st", "twenty-first"),
        ("en", "1 2 3", "one two three"),
        ("en", "5%", "five per cent"),
        ("en", "$20", "twenty dollars"),
        ("en", "Mr. Smith", "mister Smith"),
        ("ru", "25 лет", "двадцать пять лет"),
        ("ru", "5000", "пять тысяч"),
        ("fr", "90", "quatre-vingt-dix"),
        ("zh", "20", "二十"),
    ],
)
def test_numbers_are_found_however_they_are_written(language, digits, spelled):
    assert tuple(tokens(spelled)) in wordings(tokens(digits), ["en", language])
    assert tuple(tokens(digits)) in wordings(tokens(spelled), ["en", language])


@given(st.integers(0, 999_999))
def test_every_spelled_number_reads_back(number):
    assert (str(number),) in wordings(wordings([str(number)], ["en"])[1], ["en"])


def test_likeness_goes_by_sound():
    assert likeness(("kaliko",), ("calico",)) > 0.95 > 0.6 > likeness(("kaliko",), ("calendar",))
    assert likeness(("москва",), ("масква",)) > 0.85


def test_tokens_become_words_with_their_punctuation():
    pieces = [
        b' "',
        b"Do",
        b"n't",
        b",",
        b" go",
        "。你".encode()[:3],
        "你".encode()[:2],
        "你".encode()[2:],
        "好".encode(),
    ]
    found = split_words(list(range(9)), lambda ids: b"".join(pieces[at] for at in ids).decode(errors="replace"))
    assert found == [(" \"Don't,", range(1, 3)), (" go。", range(4, 5)), ("你", range(6, 8)), ("好", range(8, 9))]


def test_alignment_ignores_a_frame_that_every_token_attends_to():
    attention = np.zeros((4, 40))
    attention[:, 30] = 0.4
    for token, first in enumerate([2, 10, 20, 36]):
        attention[token, first : first + 4] = 0.1
    frames = [np.flatnonzero(row).tolist() for row in token_frames(attention)]
    assert frames == [[2, 3, 4, 5], [10, 11, 12, 13], [20, 21, 22, 23]]


def test_a_word_fills_its_burst_and_spans_no_pause():
    steps = np.arange(200)
    voiced = ((steps >= 20) & (steps < 60)) | ((steps >= 100) & (steps < 150))
    weights = [((steps >= first) & (steps < stop)) * 1.0 for first, stop in ((20, 35), (50, 120))]
    assert word_steps(weights, voiced) == [range(20, 60), range(100, 150)]


def test_a_repeat_is_a_loop_only_if_it_listens_to_the_same_audio():
    places = np.eye(12)
    assert looping_tokens([1, 2, 3, 4, 1, 2, 3], list(places[[0, 1, 2, 3, 0, 1, 2]]), True) == 3
    assert looping_tokens([1, 2, 1], list(places[[0, 1, 0]]), True) == 1
    assert looping_tokens([1, 2, 3, 4, 1, 2, 3], list(places[:7]), True) == 0


@given(st.integers(1, 60), st.integers(1, 60))
def test_merging_frames_keeps_their_time_and_their_mean(length, count):
    states = np.random.default_rng(length).normal(size=(length, 8))
    merged, sizes = merge_frames(states, np.ones(length), count)
    assert len(merged) == min(length, count)
    assert sizes.sum() == length
    assert sizes @ merged == pytest.approx(states.sum(axis=0))


@given(st.floats(0.05, 200), st.floats(0, 1), st.booleans())
def test_every_second_of_speech_belongs_to_one_stretch(duration, share, ungated):
    rng = np.random.default_rng(0)
    levels = rng.integers(100, 220, int(np.ceil(duration * 25 - 1e-6)), np.uint8)
    chances = (rng.random(-(-len(levels) // 25)) < share).astype(float)
    stretches = plan(levels, chances, duration, ungated=ungated)
    for second in np.flatnonzero(chances + ungated):
        assert sum(one.own.start <= second < one.own.end for one in stretches) == 1
    assert all(one.own.within(one.heard) == one.own and one.heard.duration < 28 for one in stretches)


@pytest.mark.parametrize(
    ("said", "written"), [("a hundred thousand", "100000"), ("june thirteenth", "june 13"), ("may 1", "may 1st")]
)
def test_numbers_as_they_are_said(said, written):
    assert tuple(written.split()) in wordings(said.split(), ["en"])


def test_a_title_ends_no_sentence():
    assert [Word(text, 0, 1).ends_sentence for text in (" Mr.", " Smith.")] == [False, True]
