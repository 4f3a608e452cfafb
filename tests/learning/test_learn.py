import csv
import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DOG, PHONE, SIREN, SPEECH, load, names, run, scene, write

import eargrep
from eargrep.layer.own_labels import key_of, labels_in, levels_of
from eargrep.layer.vocabulary import vocabulary
from eargrep.learning import examples
from eargrep.search.learned import learned_relevance
from eargrep.store.database import Database
from eargrep.store.view import View

DESCRIPTIONS = {
    ("Beasts", "arf"): [
        "a dog barks at the gate",
        "two dogs barking in a yard",
        "puppy yapping",
        "cat meowing for food",
        "kitten mews",
        "horse neighs in a stable",
    ],
    ("Sky: Storms", "brrm"): [
        "thunder rolls in the distance",
        "loud thunderclap",
        "thunderstorm with rain",
        "heavy rain on a roof",
        "wind howling in a gale",
        "hail storm",
    ],
    ("Blue Lights", "neenaw"): [
        "fire engine siren passes",
        "police siren wailing",
        "ambulance siren approaching",
        "police car with two-tone siren",
        "fire truck on an emergency call",
        "ambulance unit 47B responding",
    ],
}
ROWS = [(text, *labels) for labels, texts in DESCRIPTIONS.items() for text in texts]
HEADER = ("description", "category", "onomatopoeia")


def catalogue(folder, rows, header=HEADER):
    with (folder / "catalogue.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return folder / "catalogue.csv"


@pytest.fixture(scope="module")
def learned(indexed_samples, tmp_path_factory):
    """The samples, after a catalogue that names none of them. Don't change it."""
    folder = shutil.copytree(indexed_samples, tmp_path_factory.mktemp("learned"), dirs_exist_ok=True)
    with eargrep.Library(folder) as library:
        library.report = library.learn(catalogue(tmp_path_factory.mktemp("x"), ROWS))
        yield library


def test_every_method_is_measured_and_the_best_is_kept(learned):
    assert (learned.report.rows, learned.report.files) == (18, 0)
    for axis in learned.report.axes.values():
        assert set(axis.accuracy) == {"combined", "embeddings", "lsa", "lda-gibbs", "lda-variational"}
        assert axis.accuracy[axis.method] == max(axis.accuracy.values()) >= 0.85
    assert learned.report.axes["category"].labels == {"Beasts": 6, "Sky: Storms": 6, "Blue Lights": 6}


@pytest.mark.parametrize("query", ['category:"Blue Lights"', "category:blue-light", "ono:NEENAW"])
def test_unnamed_audio_is_found_through_the_built_in_labels(learned, query):
    hits = learned.search(query)
    assert names(hits)[0] == SIREN.name
    assert hits[0].why[0].source == "sound"
    assert DOG.name not in names(hits)


def test_a_name_that_reads_like_the_rows_matches_by_name(learned):
    found = learned.search("category:beasts")
    hits = dict(zip(names(found), found, strict=True))
    assert {"source": "name", "detail": "reads as Beasts: horse neigh"} in hits["horse_neigh.flac"].why
    assert "water splash.ogg" not in hits


def test_a_parent_takes_in_the_categories_below_it(learned):
    assert "0113.ogg" in names(learned.search("category:sky"))
    assert names(learned.search("category:sky")) == names(learned.search('category:"sky > storms"'))


def test_a_last_level_alone_is_enough(learned):
    whole = learned.search('category:"sky > storms"')
    assert learned.search("category:storms") == learned.search("category:storm") == whole != []


def test_built_in_labels_still_work_and_errors_suggest_own_ones(learned):
    assert names(learned.search("category:speech"))[0] == SPEECH.name
    with pytest.raises(eargrep.InputError, match="Beasts"):
        learned.search("category:beastss1")


def test_describe_and_explain_show_own_labels(learned):
    assert {name for part in learned.describe(SIREN).timeline for name in part.learned} == {"Blue Lights", "neenaw"}
    landed = learned.explain("a hound barking").terms[0].learned
    assert set(landed) == {"Beasts", "arf"}
    assert not learned.explain("quarterly tax return").terms[0].learned


def test_a_plain_query_borrows_the_relevance_of_its_label(learned):
    db = Database(learned.folder)
    assert learned_relevance(View(db), "blue lights")[vocabulary().position["dog bark"]] == 0
    assert "siren" in vocabulary().semantic[learned_relevance(View(db), "blue lights").argmax()].name
    assert "siren" in vocabulary().semantic[learned_relevance(View(db), "unit 47B responding").argmax()].name
    assert learned_relevance(View(db), "quarterly tax return") is None
    assert learned_relevance(View(db), "dog barking") is None  # It is one of the Beasts, but asks for no other.
    db.close()


def test_searching_needs_no_fitting_library(learned):
    script = """import sys, eargrep
library = eargrep.Library(sys.argv[1])
assert library.search("category:beasts") and library.explain("dog").terms[0].learned
assert not {"sklearn", "scipy", "tomotopy"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script, learned.folder], check=True)


def test_rows_teach_how_a_label_sounds_even_if_their_files_come_later(samples, folder):
    rows = [(f"{number}.wav", "Zorblax") for number in (1, 2, 3)] + [(DOG.name, "Quux; Wibble")]
    assert samples.learn(catalogue(folder, rows, ("file", "category"))).files == 1
    assert PHONE.name not in names(samples.search("category:zorblax"))
    assert samples.search("category:wibble")[0].why[0] == {"source": "name", "detail": "category: Wibble"}

    for number, rate in enumerate((15_000, 16_500, 17_500), 1):
        write(folder / f"{number}.wav", scene(3, [(0.1, load(PHONE, rate)[:40_000])]))
    samples.index(folder, speech="never")
    hits = samples.search("category:zorblax")
    assert sorted(names(hits)[:3]) == ["1.wav", "2.wav", "3.wav"]
    assert names(hits)[3:] == [PHONE.name]
    assert "Zorblax" in samples.describe(PHONE).timeline[0].learned

    (folder / "1.wav").rename(folder / "9.wav")
    (folder / "2.wav").unlink()
    samples.index(folder, speech="never")
    assert sorted(names(samples.search("category:zorblax", folder))) == ["3.wav", "9.wav"]


def test_a_row_does_not_pass_to_other_audio_under_its_name(library, folder):
    take = write(folder / "take.wav", load(DOG))
    library.index(take, speech="never")
    library.learn(catalogue(folder, [("take.wav", "Quux")], ("file", "category")))
    assert names(library.search("name:quux")) == ["take.wav"]
    library.index(write(take, load(SIREN)), speech="never")
    assert not library.search("name:quux")


def test_a_forgotten_file_gets_its_row_again(samples, folder):
    samples.learn(catalogue(folder, [(DOG.name, "Quux")], ("file", "category")))
    samples.forget(DOG)
    samples.index(DOG, speech="never")
    assert samples.describe(DOG).catalogue == {"category": "Quux"}


def test_an_empty_library_learns_and_finds_nothing(library, folder):
    library.learn(catalogue(folder, ROWS), method="embeddings")
    assert not library.search("category:beasts")
    assert not library.search("beasts")


def test_learning_again_replaces_the_labels_and_keeps_descriptions(samples, folder):
    samples.learn(catalogue(folder, [(DOG.name, "Rex at dawn", "Pets")], ("file", "description", "category")))
    report = samples.learn(catalogue(folder, [(DOG.name, '100% "Guards"\' --')], ("file", "category")))
    assert report.axes["category"].method is None
    assert samples.describe(DOG).catalogue["description"] == "Rex at dawn"
    assert names(samples.search("category:100guards"))[0] == DOG.name
    with pytest.raises(eargrep.InputError, match="no label"):
        samples.search("category:pets")


@pytest.mark.parametrize(
    ("rows", "method", "problem"),
    [
        ([("a dog", "", "")], None, "nothing to learn"),
        ([("a dog", " ; ", "")], None, "nothing to learn"),
        (ROWS, "magic", "must be one of"),
        ([("a dog", "x" * 201, "")], None, "over 200 characters"),
        ([("a dog", f"c{number}", "") for number in range(20_001)], None, "over 20,000 different"),
    ],
    ids=["no labels", "blank labels", "method", "long label", "many labels"],
)
def test_bad_input_is_refused_and_loses_nothing(learned, folder, rows, method, problem):
    with pytest.raises(eargrep.InputError, match=problem):
        learned.learn(catalogue(folder, rows), method=method)
    assert learned.search("category:beasts")


def test_long_catalogues_are_sampled_and_fitted_at_the_top_level(samples, folder, monkeypatch):
    monkeypatch.setattr(examples, "MAX_OUTPUTS", 3)
    monkeypatch.setattr(examples, "MAX_EXAMPLES", 9)
    rows = [(text, f"{category}: {text}", "") for text, category, _ono in ROWS]
    axis = samples.learn(catalogue(folder, rows), method="embeddings").axes["category"]
    assert (list(axis.labels), axis.examples) == (["Beasts", "Sky", "Blue Lights"], 9)
    assert names(samples.search('category:"Beasts: puppy yapping"'))[0] == DOG.name


def test_the_command_prints_accuracy(library, folder):
    done = run("learn", catalogue(folder, ROWS), "--method", "lsa", library=library)
    assert done.returncode == 0
    assert "3 category labels: Beasts, Sky: Storms, Blue Lights" in done.stdout
    assert [line.split("\t")[::2] for line in done.stdout.splitlines() if "%" in line] == [["lsa", "kept"]] * 2

    done = run("learn", catalogue(folder, ROWS[:1]), "--json", library=library)
    assert json.loads(done.stdout)["axes"]["onomatopoeia"]["labels"] == {"arf": 1}


@given(st.text(alphabet="aB é:>;|\t\u0301"))
def test_every_label_ends_its_own_levels(cell):
    for name in labels_in(cell):
        keys = [key_of(level) for level in levels_of(name)]
        assert keys[-1] == key_of(name)
        assert all(keys[-1].startswith(key + ":") for key in keys[:-1])
        assert list(map(key_of, keys)) == keys
