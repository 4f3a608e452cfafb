import json
import shutil
import zipfile
from dataclasses import asdict

import numpy as np
import pytest
from support import BIRDS, DOG, RATE, SAMPLES, SIREN, SPEECH, load, names, run, scene, write

import eargrep
from eargrep.errors import InputError
from eargrep.events import cascade, loading, reading, teaching, variants
from eargrep.timeline import Segment

RISES, FALLS = [2, 6.3, 11, 17.5, 21, 26.7], [4, 9, 14.2, 24]


def sweep(low, high, seconds=0.4, rate=RATE):
    phase = 2 * np.pi * np.cumsum(np.linspace(low, high, round(seconds * rate))) / rate
    return (np.sin(phase) * np.hanning(len(phase)) ** 0.3).astype(np.float32)


def starts(hits):
    return sorted(hit.start for hit in hits)


@pytest.fixture(scope="module", autouse=True)
def _fewer_variants():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(variants, "_HEARING_SECONDS", 30.0)
        yield


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A library with a field recording, and a detector of its rising whistles whose source file is gone."""
    folder = tmp_path_factory.mktemp("x")
    events = [(at, sweep(1500, 3000) * (0.1 + at / 40)) for at in RISES] + [(at, sweep(3000, 1500)) for at in FALLS]
    write(folder / "audio/field.flac", scene(30, events, noise=0.01))
    source = write(folder / "source.flac", scene(8, [(at, sweep(1500, 3000)) for at in (1, 3.5, 6)], noise=0.02))
    with eargrep.Library(folder / "library") as library:
        library.index(folder / "audio", speech="never")
        report = library.teach("Rise", [f"{source}@{at}-{at + 0.4}" for at in (1, 3.5, 6)])
    source.unlink()
    return folder, report


@pytest.fixture
def whistles(taught, folder):
    with eargrep.Library(shutil.copytree(taught[0] / "library", folder / "library")) as library:
        yield library


def test_each_occurrence_is_one_hit_at_any_gain(whistles):
    hits = whistles.search("event:rise")
    assert starts(hits) == pytest.approx(RISES, abs=0.15)
    assert [hit.span.duration for hit in hits] == pytest.approx([0.4] * 6, abs=0.15)
    assert hits[0].why == [{"source": "event", "detail": "Rise"}]
    assert 1000 < hits[0].band[0] < 2000 < 2500 < hits[0].band[1] < 4500


def test_the_report_is_readable_and_kept(taught, whistles):
    report = taught[1]
    assert (report.kind, report.examples, report.key_events[0].stage) == ("event", 3, "screen")
    assert report.detection_rate > 0.8
    assert any("too few" in note for note in report.notes)
    assert json.dumps(asdict(report))
    assert whistles.detectors.list() == [report]


def test_a_second_search_scans_nothing_and_a_lost_cache_changes_nothing(whistles, monkeypatch):
    first = whistles.search("event:rise")
    with monkeypatch.context() as patch:
        patch.delattr(cascade, "observe")
        assert whistles.search("event:rise") == first
    (whistles.folder / "cache/events.sqlite").write_bytes(b"rubbish" * 1000)
    assert whistles.search("event:rise") == first


def test_later_files_are_scanned_across_the_edges_of_parts(whistles, folder, monkeypatch):
    monkeypatch.setattr(reading, "_PARTS_AT_ONCE", 1)
    monkeypatch.setattr(loading, "LITTLE_SECONDS", 0)
    long = np.zeros(123 * RATE, np.float32)
    long[115 * RATE :] = scene(8, [(4.8, sweep(1500, 3000))], noise=0.01)
    whistles.search("event:rise")
    whistles.index(write(folder / "later.flac", long), speech="never")
    assert starts(whistles.search("event:rise", folder / "later.flac")) == pytest.approx([119.8], abs=0.15)


def test_a_model_change_refits_from_the_kept_audio(whistles, monkeypatch):
    for module in (loading, teaching):
        monkeypatch.setattr(module, "made_with", lambda: "next release")
    assert starts(whistles.search("event:rise")) == pytest.approx(RISES, abs=0.15)


def test_teaching_again_adds_and_replaces_marks_wherever_their_audio_goes(taught, whistles, folder):
    field = taught[0] / "audio/field.flac"
    report = whistles.teach("rise", counter_examples=[f"{field}@4-4.4", f"{field}@11-11.4"], false_alarms=1)
    assert (report.name, report.examples, report.counter_examples) == ("Rise", 3, 2)
    assert any(key.pooled for key in report.key_events)
    whistles.index(moved := shutil.copy(field, folder / "moved.flac"), speech="never")
    whistles.forget(field)
    (refused,) = (hit for hit in whistles.search("event:rise", min_score=0) if hit.span.intersects(Segment(11.1, 11.3)))
    assert refused.score == 0
    whistles.teach("rise", f"{moved}@11-11.4")
    marks = [(mark.start, mark.positive) for mark in whistles.detectors.examples("rise") if mark.path == str(moved)]
    assert marks == [(4, False), (11, True)]


def test_a_counter_example_hides_nothing_in_other_audio_under_its_name(whistles, folder):
    take = write(folder / "take.flac", scene(5, [(2, sweep(3000, 1500))], noise=0.01))
    whistles.teach("rise", counter_examples=f"{take}@2-2.4")
    whistles.index(write(take, scene(5, [(2, sweep(1500, 3000))], noise=0.01)), speech="never")
    assert starts(whistles.search("event:rise", take)) == pytest.approx([2], abs=0.15)


def test_other_audio_under_an_examples_name_does_not_replace_it(library, folder):
    for low in (1500, 1600):
        report = library.teach("rise", write(folder / "take.wav", sweep(low, 3000)))
    assert report.examples == 2


def test_export_remove_import(whistles, folder):
    before, file = whistles.search("event:rise"), folder / "rise.detector"
    whistles.detectors.export("rise", file)
    with pytest.raises(InputError, match="already"):
        whistles.detectors.import_(file)
    whistles.detectors.remove("RISE")
    with pytest.raises(InputError, match="no detector named"):
        whistles.search("event:rise")
    assert whistles.detectors.import_(file).examples == 3
    assert whistles.search("event:rise") == before
    with pytest.raises(InputError, match="The library has: Rise"):
        whistles.search("event:fall")


def test_only_detectors_are_imported_or_overwritten(whistles, folder):
    np.savez(folder / "pickled.npz", manifest=np.array([{}], object))
    zipfile.ZipFile(folder / "empty.zip", "w").close()
    audio = shutil.copy(DOG, folder)
    for path in (folder / "pickled.npz", folder / "empty.zip", audio, folder / "missing", folder):
        with pytest.raises(InputError, match="can't import"):
            whistles.detectors.import_(path)
    with pytest.raises(InputError, match="choose another name"):
        whistles.detectors.export("rise", audio)


def test_unusable_examples_are_explained(library, folder):
    silent = write(folder / "silent.flac", np.zeros(RATE))
    (folder / "empty").mkdir()
    (folder / "marks.txt").write_text("1\t2\n")
    for arguments, cause in [
        (("x", []), "at least one example"),
        (("x", [], [DOG]), "at least one example"),
        (("x", [silent]), "silent"),
        (("x", [f"{DOG}@900-901"]), "the file ends"),
        (("x", [folder / "gone.wav"]), "no such file"),
        (("x", [folder / "empty"]), "no audio files"),
        (("x", [DOG], [DOG]), "both"),
        (("x", [folder / "marks.txt"]), "give it with --labels"),
        (('a"b', [DOG]), "can't name"),
    ]:
        with pytest.raises(InputError, match=cause):
            library.teach(*arguments)
    with pytest.raises(InputError, match="false alarms"):
        library.teach("x", [DOG], false_alarms=float("nan"))
    assert library.detectors.list() == []


def test_one_example_taught_before_anything_is_indexed(library, folder):
    library.teach("dog", DOG)
    write(folder / "yard.flac", 0.1 * scene(25, [(2, load(SIREN)[: 4 * RATE]), (12, DOG)]))
    library.index(folder, speech="never")
    hits = library.search("event:dog")
    assert hits
    assert all(hit.start > 10 for hit in hits)


def test_ultrasound_is_heard_at_the_files_own_rate(library, folder):
    rate, calls = 192_000, [0.5, 2.2, 3.6, 5.1]
    events = [(at, sweep(44_000, 36_000, 0.05, rate)) for at in calls] + [(1.4, sweep(24_000, 20_000, 0.05, rate))]
    night = write(folder / "night.flac", scene(6, events, noise=0.05, rate=rate), rate)
    library.index(night, speech="never")
    library.teach("bat", [f"{night}@{at}-{at + 0.05}" for at in calls[:2]])
    hits = library.search("event:bat")
    assert starts(hits) == pytest.approx(calls, abs=0.08)
    assert hits[0].band[0] < 40_000 < hits[0].band[1]


def test_genres_compete_along_a_timeline(samples, folder):
    sources = {"tune": SAMPLES / "track_03.mp3", "talk": SPEECH, "wood": BIRDS}
    sounds = {name: np.resize(load(path), 16 * RATE) for name, path in sources.items()}
    mixed = write(folder / "mixed.flac", np.concatenate([sounds[name][8 * RATE :] for name in sources]))
    samples.index(mixed, speech="never")
    for name in ("tune", "talk"):
        assert samples.teach(name, write(folder / f"{name}.flac", sounds[name][: 10 * RATE])).kind == "genre"
    events = samples.describe(mixed).events
    assert [event.detector for event in events] == ["tune", "talk"]
    assert [event.end for event in events] == pytest.approx([8, 16], abs=2)
    assert events[1].start == pytest.approx(8, abs=0.2)
    assert "mixed.flac" in names(samples.search("event:tune"))


def test_the_commands(taught, whistles, folder):
    field, labels = taught[0] / "audio/field.flac", folder / "marks.txt"
    labels.write_text("4\t4.4\tfall\n")
    (more := folder / "more.txt").write_text("9\t9.4\tfall\n")
    wrong = f"{field}@2-2.4", f"{field}@11-11.4"
    done = run("teach", "fall", "--labels", labels, more, field, "--not", *wrong, library=whistles)
    assert "2 examples and 2 counter-examples" in done.stdout
    assert "false alarms an hour" in done.stdout
    listed = run("detectors", "list", "--json", library=whistles).stdout.splitlines()
    assert [json.loads(line)["name"] for line in listed] == ["fall", "Rise"]
    assert run("detectors", "remove", "nothing", library=whistles).returncode == 2


def test_a_short_and_a_long_call_back_to_back_are_two_hits(library, folder):
    note, song = 0.2 * sweep(900, 1100, 0.4), np.concatenate([sweep(2000, 4000, 0.8), sweep(4000, 2500, 0.8)])
    notes, songs = [1, 5, 9.5, 15, 20.5, 26], [5.4, 12, 20.9]
    field = write(
        folder / "field.flac", scene(30, [(at, note) for at in notes] + [(at, song) for at in songs], noise=0.01)
    )
    library.index(field, speech="never")
    spans = [f"{field}@{at}-{at + 0.4}" for at in notes[:3]] + [f"{field}@{at}-{at + 1.6}" for at in songs[:2]]
    report = library.teach("bird", spans)
    assert {key.description.partition(":")[0] for key in report.key_events} == {"0.4 s type", "1.6 s type"}
    hits = library.search("event:bird", limit=None)
    assert starts(hit for hit in hits if hit.span.duration < 1) == pytest.approx(notes, abs=0.2)
    assert starts(hit for hit in hits if hit.span.duration > 1) == pytest.approx(songs, abs=0.2)


def test_calls_from_one_recording_are_found_in_another(library, folder):
    rng, times = np.random.default_rng(0), [1, 4.5, 7, 11, 14.5]

    def calls(gain):
        shapes = rng.uniform(0.8, 1.25, (len(times), 2))
        notes = [np.append(sweep(900 * p, 1300 * p, 0.3 * s), sweep(2200 * p, 1500 * p, 0.3 * s)) for p, s in shapes]
        return [(at, gain * note) for at, note in zip(times, notes, strict=True)]

    near = write(folder / "near.flac", 0.3 * scene(17, [*calls(0.5), (0, np.resize(load(BIRDS), 17 * RATE))]))
    library.index(write(folder / "far.flac", scene(20, [*calls(0.12), (16.5, DOG)], noise=0.02)), speech="never")
    report = library.teach("call", [f"{near}@{at}-{at + 0.65}" for at in times])
    assert report.key_events[1].kernel == "matched filter"
    hits = library.search("event:call")
    assert starts(hits) == pytest.approx(times, abs=0.3)
    library.detectors.export("call", folder / "call.detector")
    assert library.detectors.import_(folder / "call.detector", "copy").key_events == report.key_events


def test_a_forgotten_name_is_noticed(samples):
    with pytest.raises(InputError, match="name first"):
        samples.teach(f"{DOG}@0.2-1", [f"{DOG}@1-2"])
