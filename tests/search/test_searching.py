import dataclasses
import pickle
import shutil
import struct
from types import SimpleNamespace

import numpy as np
import pytest
from support import BIRDS, DOG, PHONE, RATE, SAMPLES, THUNDER, load, names, scene, write

import eargrep
from eargrep.layer.text import place
from eargrep.layer.vocabulary import vocabulary
from eargrep.search.evidence import FileScores
from eargrep.search.self_teaching import teachers


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("dog barking", DOG.name),
        ("woof woof", DOG.name),
        ("a rumble in the sky after lightning", THUNDER.name),
        ("telephone", PHONE.name),
        ("glass breaking", "take_12.flac"),
        ("category:weather", THUNDER.name),
        ("category:ANMLDog", DOG.name),
        ("ono:tweet", BIRDS.name),
        ("feel:rhythmic", "0131.ogg"),
    ],
)
def test_unnamed_sounds_are_found(samples, query, name):
    hit = samples.search(query)[0]
    assert hit.path == str(SAMPLES / name)
    assert 0.5 <= hit.score <= 1 and hit.start < hit.end
    assert [why.source for why in hit.why] == ["sound"]


@pytest.mark.parametrize("query", ["helicopter", "chainsaw", "interest rates", "genre:reggae"])
def test_what_is_not_there_is_not_found(samples, query):
    assert samples.search(query) == []


def test_min_score_zero_ranks_every_file_and_a_limit_says_that_it_cut(samples):
    hits = samples.search("helicopter", limit=None, min_score=0)
    assert len(set(names(hits))) == samples.status().files and not hits.truncated
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    few = samples.search("helicopter", limit=3, min_score=0)
    assert few.truncated and few == hits[:3]


def test_a_score_does_not_depend_on_unrelated_files(samples, library):
    library.index(DOG, speech="never")
    assert library.search("dog barking")[0].score == samples.search("dog barking")[0].score


def test_one_kind_of_evidence(samples):
    assert samples.search("name:dog") == []
    assert {why.source for why in samples.search("sound:creak")[0].why} == {"sound"}
    (hit,) = samples.search("name:horse")
    assert (hit.start, hit.end) == (0, pytest.approx(len(load(hit.path)) / RATE, abs=0.01))


def test_filters(samples):
    assert set(names(samples.search("duration:..1"))) == {"take_07.flac", "take_12.flac"}
    assert names(samples.search("dog path:zoom rate:32000 channels:1")) == [DOG.name]
    assert samples.search("dog duration:5..") == samples.search("dog -path:ZOOM") == []
    assert samples.search("dog", [THUNDER]) == []


def test_unknown_labels_and_examples_are_errors(samples):
    for query, problem in [
        ("category:animuls", "animals"),
        ("feel:xyz", "eerie"),
        ("like:nowhere.wav", "no such file"),
        (f'like:"{DOG}"@50-60', "after the file ends"),
    ]:
        with pytest.raises(eargrep.InputError, match=problem):
            samples.search(query)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory, indexed_samples):
    folder = tmp_path_factory.mktemp("x")
    dog = load(DOG)
    write(folder / "0001.flac", scene(135, [(20, PHONE), (23.5, dog), (70, THUNDER), (127, dog)]))
    shutil.copy(SAMPLES / "0131.ogg", folder / "hot dog stand.ogg")
    shutil.copy(PHONE, folder / "slam the door.mp3")
    shutil.copy(PHONE, folder / "doorSlam_02.mp3")
    (folder / "Creaky Ships").mkdir()
    shutil.copy(THUNDER, folder / "Creaky Ships/0003.ogg")
    write(folder / "0004.flac", load(PHONE), title="Kitten asks for milk")
    marked = write(folder / "0005.wav", scene(8, []))
    cue = b"cue " + struct.pack("<III", 28, 1, 1) + struct.pack("<I4sIII", 0, b"data", 0, 0, 6 * RATE)
    label = b"adtllabl" + struct.pack("<II", 16, 1) + b"sneezing fit"
    data = bytearray(marked.read_bytes() + cue + b"LIST" + struct.pack("<I", len(label)) + label)
    data[4:8] = struct.pack("<I", len(data) - 8)
    marked.write_bytes(data)
    with eargrep.Library(shutil.copytree(indexed_samples, tmp_path_factory.mktemp("y"), dirs_exist_ok=True)) as library:
        library.index(folder, speech="never")
        library.forget(SAMPLES)
        yield library


def spans_in(hits, name):
    return sorted((hit.start, hit.end) for hit in hits if hit.path.endswith(name))


@pytest.mark.parametrize("query", ["sound:dog", f'like:"{DOG}"', f'like:"{DOG}"@0.2-1.4 barking'])
def test_hits_in_a_long_file_are_tight(scenes, query):
    assert np.array(spans_in(scenes.search(query), "0001.flac")) == pytest.approx(
        np.array([(23.7, 25.7), (127.2, 129.2)]), abs=0.7
    )


def test_then(scenes):
    (hit,) = scenes.search("telephone THEN dog")
    assert (hit.start, hit.end) == pytest.approx((20, 25.7), abs=0.7)
    assert scenes.search("dog THEN telephone") == scenes.search("thunder THEN dog path:0001") == []
    assert spans_in(scenes.search("thunder THEN/60 dog"), "0001.flac") == [pytest.approx((70, 129.2), abs=0.7)]


def test_a_name_wins_on_its_own_words_and_the_unnamed_is_still_found(scenes):
    assert names(scenes.search("dog"))[0] == "hot dog stand.ogg"
    assert "0001.flac" in names(scenes.search("dog"))


def test_an_exclusion_drops_overlapping_hits_or_the_named_file(scenes):
    assert "hot dog stand.ogg" not in names(scenes.search("dog -stand"))
    assert len(spans_in(scenes.search("dog -thunder"), "0001.flac")) == 2
    assert spans_in(scenes.search("category:animals"), "0001.flac")
    assert not spans_in(scenes.search("category:animals -bark"), "0001.flac")


def test_a_doubtful_hit_goes_if_it_is_nearly_the_excluded_sound(samples):
    assert "take_07.flac" in set(names(samples.search("animals"))) - set(names(samples.search("animals -cat")))


@pytest.mark.parametrize("query", ["REC_0019.mp3", "name:rec_0019.MP3", '"REC_0019.mp3"'])
def test_a_pasted_name_finds_its_file(samples, query):
    assert names(samples.search(query))[0] == BIRDS.name


@pytest.mark.parametrize("text", ["MKH416 boom", "Rex's bowl", "fileDate 2003", "a 3fa9beef take"])
def test_a_tag_is_found_by_its_own_text_as_a_phrase(samples, folder, text):
    samples.index(write(folder / "a.wav", load(DOG)[:8000], comment=f"old {text} here"), speech="never")
    assert names(samples.search(f'name:"{text}"')) == ["a.wav"]


def test_a_phrase_needs_its_words_together(scenes):
    assert set(names(scenes.search("name:door name:slam"))) == {"slam the door.mp3", "doorSlam_02.mp3"}
    named = [hit for hit in scenes.search('"door slam"') if any(why.source == "name" for why in hit.why)]
    assert names(named) == names(scenes.search('name:"door slam"')) == ["doorSlam_02.mp3"]


def test_words_said_around_each_other_are_one_moment(library):
    library.index(SAMPLES / "memo_004.m4a", speech="always")
    (please,), (hold,) = (library.search(f"said:{word}", min_score=0.9) for word in ("please", "hold"))
    for query in ("said:please said:hold", "said:hold said:please", "said:please hold"):
        (both,) = library.search(query)
        assert (both.start, both.end) == (please.start, hold.end)
    assert library.search("said:please said:zebra") == library.search("said:please -said:hold") == []


def test_folders_tags_meanings_and_markers(scenes):
    assert scenes.search("ship")[0].why[0].detail == "folder: Creaky Ships"
    assert scenes.search("kitten")[0].why[0].detail == "title: Kitten asks for milk"
    assert names(scenes.search("name:cat"))[:1] == ["0004.flac"]
    marker = scenes.search("sneeze")[0]
    assert (marker.start, marker.why[0].detail) == (6, "marker: sneezing fit")


def test_describe_and_explain(scenes):
    timeline = scenes.describe(scenes.search("sound:dog path:0001")[0].path).timeline
    assert timeline[0].start == 0 and timeline[-1].end == 135
    (barking,) = (part for part in timeline if part.start <= 128 < part.end)
    assert next(iter(barking.semantic)) == "dog bark" and "woof" in barking.onomatopoeia
    frog, ribbit = (scenes.explain(text).terms[0] for text in ("frog", "ribbit"))
    assert "croak" in frog.onomatopoeia and next(iter(ribbit.semantic)) == "frog"


def test_named_files_teach_a_new_word_until_they_go(samples, folder):
    ring = load(PHONE)
    assert samples.search("zorblax") == []
    for take, speed in enumerate((15_200, 16_800)):
        write(folder / f"zorblax {take}.wav", ring, speed)
    write(folder / "Day 3/ZOOM0099.wav", load(THUNDER), 15_500)
    samples.index(folder, speech="never")
    found = samples.search("zorblax")
    assert names(found)[2:] == [PHONE.name] and "zorblax" in found[2].why[0].detail
    assert names(samples.search("day 3")) == names(samples.search("ZOOM0099"))[:1] == ["ZOOM0099.wav"]
    samples.forget(folder)
    assert samples.search("zorblax") == []


def test_close_names_teach_only_while_few_have_the_very_words():
    view = SimpleNamespace(meaning_of=np.ones(6), recording_of=np.ones(6))
    for literal, expected in ((3, 6), (4, 4)):
        named = FileScores(np.full(6, 0.8), None, np.arange(6) < literal)
        assert len(teachers(view, place("door slam"), named)) == expected


def test_every_label_of_the_vocabulary_can_be_asked_for(samples):
    known = vocabulary()
    fields = {"feel": known.impressions, "ono": known.onomatopoeias, "category": known.semantic[::20]}
    for field, labels in fields.items():
        for label in labels:
            assert samples.search(f'{field}:"{label.name}"', limit=1, min_score=0)


def test_a_brief_span_of_an_indexed_file_finds_itself(samples):
    hit = samples.search(f'like:"{BIRDS}"@4-4.3')[0]
    assert (hit.path, hit.score) == (str(BIRDS), 1) and hit.start < 4.3 and hit.end > 4


def test_a_hit_turns_into_plain_data(samples):
    hit = samples.search("dog barking")[0]
    assert dataclasses.asdict(hit)["why"] == hit.why
    assert pickle.loads(pickle.dumps(hit)) == hit
