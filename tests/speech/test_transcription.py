"""The speech pass, with the real model."""

import shutil

import numpy as np
import pytest
from support import RATE, SAMPLES, SPEECH, load, names, scene, write

import eargrep
from eargrep.audio.source import Source
from eargrep.errors import InputError, ModelError
from eargrep.listening import features_of
from eargrep.progress import Progress
from eargrep.speech.plan import Stretch
from eargrep.speech.recogniser import recogniser
from eargrep.speech.songs import only_music
from eargrep.text.spoken import tokens
from eargrep.timeline import Segment

SAID = (
    "All representatives of the household are currently assisting other telemarketers. "
    "Please hold and your call will be answered in the order it was received."
)
PLEASE_HOLD = Segment(4.85, 5.55)
TIMES = (7.3, 105.7, 114.8, 123.9)  # Back to back, through the edge between two parts.


class Stages(Progress):
    def __init__(self, stop_at=None):
        self.seen, self._stop_at = [], stop_at

    def begin(self, stage, total):
        self.seen.append(stage)
        if stage == self._stop_at:
            raise KeyboardInterrupt


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    """Audio, and a library whose indexing of it was stopped before any was transcribed."""
    audio, folder = tmp_path_factory.mktemp("x"), tmp_path_factory.mktemp("library")
    write(audio / "long.flac", scene(134, [(time, SPEECH) for time in TIMES], noise=0))
    speech, music = load(SPEECH), load(SAMPLES / "track_03.mp3")
    write(audio / "buried.flac", scene(10, [(0, speech), (0, music * speech.std() / music.std())]))
    with eargrep.Library(folder, progress=Stages("Transcribing")) as library, pytest.raises(KeyboardInterrupt):
        library.index(audio)
    return audio, folder


@pytest.fixture(scope="module")
def resumed(stopped, tmp_path_factory):
    audio, folder = stopped
    with eargrep.Library(shutil.copytree(folder, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True)) as library:
        library.index(audio)
        yield library


def test_a_stopped_run_is_searchable_by_sound_and_says_what_is_left(stopped):
    with eargrep.Library(stopped[1]) as library:
        assert library.search("sound:speech")
        hits = library.search("said:household")
        assert not hits
        assert "untranscribed" in hits.notes[0]
        assert 40 < library.status().untranscribed_seconds < 70


def test_every_saying_is_found_once_at_its_time(resumed, stopped):
    hits = resumed.search('said:"please hold"', stopped[0] / "long.flac")
    assert not hits.notes
    assert sorted(hit.start for hit in hits) == pytest.approx([time + PLEASE_HOLD.start for time in TIMES], abs=0.3)
    assert sorted(hit.end for hit in hits) == pytest.approx([time + PLEASE_HOLD.end for time in TIMES], abs=0.3)
    assert "your call" in hits[0].why[0].detail
    lines = resumed.describe(stopped[0] / "long.flac").transcript
    assert tokens(" ".join(line.text for line in lines)) == tokens(SAID) * len(TIMES)


def test_speech_under_music_is_found(resumed):
    assert "buried.flac" in names(resumed.search('said:"will be answered"'))


def test_a_second_run_has_nothing_to_do(resumed, stopped):
    stages = Stages()
    with eargrep.Library(resumed.folder, progress=stages) as library:
        library.index(stopped[0])
    assert stages.seen == ["Looking for files"]


def test_another_language_redoes_the_transcript(resumed, stopped, tmp_path):
    path = stopped[0] / "buried.flac"
    with eargrep.Library(shutil.copytree(resumed.folder, tmp_path / "copy")) as library:
        library.index(path, language="ru")
        assert library.describe(path).transcript != resumed.describe(path).transcript
        library.index(path, language="auto")
        assert library.describe(path).transcript == resumed.describe(path).transcript


def test_subtitles_replace_a_transcript_while_they_exist(resumed, stopped, tmp_path):
    copy = shutil.copy(stopped[0] / "buried.flac", tmp_path / "copy.flac")
    (tmp_path / "copy.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:02.000\nbananas\n")
    with eargrep.Library(shutil.copytree(resumed.folder, tmp_path / "library")) as library:
        library.index(copy)
        assert names(library.search("said:bananas")) == ["copy.flac"]
        assert not library.search("said:answered", copy)
        (tmp_path / "copy.vtt").unlink()
        library.index(copy)
        assert library.search("said:answered", copy)


def test_sounds_and_music_give_no_words_even_without_the_gate(samples):
    assert samples.status().untranscribed_seconds > 0
    samples.index(SAMPLES, speech="always")
    assert samples.status().untranscribed_seconds == 0
    paths = [path for path in SAMPLES.iterdir() if path.suffix != ".md"]
    assert [path for path in paths if samples.describe(path).transcript] == [SPEECH]


def test_music_is_told_from_talk_over_it():
    speech, music = load(SPEECH)[: 5 * RATE], load(SAMPLES / "track_03.mp3")[-5 * RATE :]
    assert only_music(features_of(music, RATE), Source("")).all()
    assert not only_music(features_of(speech + music * speech.std() / music.std(), RATE, 120.0), Source("")).any()


def test_words_do_not_depend_on_the_rest_of_the_batch():
    listener, speech = recogniser("openai/whisper-base"), load(SPEECH)

    def window(first, stop, group):
        span = Segment(first, stop)
        stretch = Stretch(span, span, tuple(np.ones(stop - first)))
        return listener.window(speech[first * RATE : stop * RATE], stretch, "auto", group, hurried=True)

    alone, together = [window(0, 3, 0)], [window(4, 9, 0), window(0, 3, 1)]
    listener.recognise(alone)
    listener.recognise(together)
    assert alone[0].words == together[1].words != []


def test_wrong_options_are_refused_before_any_work(library, tmp_path):
    with pytest.raises(InputError, match="unknown language"):
        library.index(SPEECH, language="klingon")
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(ModelError, match="isn't a Whisper"):
        library.index(SPEECH, speech_model=str(tmp_path))
    assert not library.search("name:memo")
