"""Search, with subtitles supplying transcripts whose every word is known."""

import shutil

import pytest
from support import DOG, names, scene, write

import eargrep

CUES = {
    2: "The central bank has raised interest",
    4: "rates by twenty points, said Zoë Kowalczyk.",
    20: "My neighbour's dog barking kept me awake.",
    30: "Мы приехали в Москву ещё 25 лет назад.",
    40: "我们今天去北京看朋友。",
    50: "The doctor gave her antibiotics for the infection in hospital.",
}


def subtitles(path, cues):
    path.write_text("".join(f"1\n00:00:{at:02},000 --> 00:00:{at + 2:02},000\n{cues[at]}\n\n" for at in cues), "utf-8")


@pytest.fixture(scope="module")
def subtitled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("x")
    write(folder / "a.wav", scene(55, [], noise=0))
    subtitles(folder / "a.srt", CUES)
    shutil.copy(DOG, folder)
    with eargrep.Library(tmp_path_factory.mktemp("library")) as library:
        library.index(folder, speech="never")
        yield library


@pytest.mark.parametrize(
    ("phrase", "span"),
    [
        ("INTEREST RATES!", (2, 6)),
        ("20 points", (4, 6)),
        ("zoe kowalczyk", (4, 6)),
        ("еще двадцать пять лет", (30, 32)),
        ("my neighbour", (20, 22)),
        ("北京", (40, 42)),
        (f"{CUES[2]} {CUES[4]}".replace("twenty", "20"), (2, 6)),
    ],
)
def test_a_phrase_is_found_once_however_it_is_written(subtitled, phrase, span):
    (hit,) = subtitled.search(f'said:"{phrase}"')
    assert (hit.start, hit.end) == span
    assert hit.score > 0.9
    assert hit.why[0].source == "speech"


@pytest.mark.parametrize(
    "phrase", ["rates interest", "interest dates", "awake мы", "京北", "30 points", "NEAR(a* OR b"]
)
def test_other_words_are_not_found(subtitled, phrase):
    assert not subtitled.search(f'said:"{phrase}"')


def test_a_plural_is_not_the_very_word(subtitled):
    assert not subtitled.search("said:point", min_score=0.9)


@pytest.mark.parametrize("phrase", ["Kovalchik", "anti biotics", "Moskvu"])
def test_words_that_sound_alike_are_marked_and_rank_lower(subtitled, phrase):
    (hit,) = subtitled.search(f'said:"{phrase}"')
    assert hit.why[0].detail.startswith("sounds like")
    assert hit.score < 0.9


def test_plain_queries_find_wording_and_meaning(subtitled):
    assert subtitled.search("banks raising rate")[0].start == 2
    hit = subtitled.search("medical treatment of a bacterial illness")[0]
    assert hit.start == 50
    assert hit.why[0].detail.startswith("close in meaning")


def test_a_sound_ranks_above_its_name(subtitled):
    hits = subtitled.search("dog barking")
    assert [(name, hit.why[0].source) for name, hit in zip(names(hits), hits, strict=True)] == [
        (DOG.name, "sound"),
        ("a.wav", "speech"),
    ]


def test_the_transcript_has_a_line_for_each_cue(subtitled):
    path = subtitled.search("said:bank")[0].path
    assert {line.start: line.text for line in subtitled.describe(path).transcript} == CUES


def test_subtitles_are_followed_as_they_appear_change_and_go(library, folder):
    write(folder / "a.wav", scene(30, [], noise=0))
    shutil.copy(folder / "a.wav", folder / "b.wav")
    counting = [f"word{number}" for number in range(120)]

    def found(phrase):
        skipped = library.index(folder, speech="never").skipped
        return names(library.search(f'said:"{phrase}"')) + [reason for _path, reason in skipped]

    assert found("apples") == []
    subtitles(folder / "a.en.srt", {1: "apples"})
    assert found("apples") == ["a.wav"]
    subtitles(folder / "a.en.srt", {at: " ".join(counting[at * 10 :][:10]) for at in range(12)})
    assert found("apples") == []
    assert found(" ".join(counting[48:53])) == found(" ".join(counting[45:104])) == ["a.wav"]  # Across passages.
    (folder / "a.en.srt").write_text("no times here")
    (reason,) = found("word5")
    assert "no subtitles" in reason
    (folder / "a.en.srt").unlink()
    assert found("word5") == []


def test_the_chosen_language_lasts_until_another_is_named(library, folder):
    write(folder / "a.wav", scene(5, [], noise=0))
    for tag, word in (("ger", "Haushalt"), ("spa", "presupuesto")):
        subtitles(folder / f"a.{tag}.srt", {1: word})
    for language, word in (("es", "presupuesto"), (None, "presupuesto"), ("de", "Haushalt")):
        library.index(folder, speech="never", language=language)
        assert [line.text for line in library.describe(folder / "a.wav").transcript] == [word]


def test_exported_hits_are_not_taken_for_what_is_said(samples, folder):
    samples.index(shutil.copy(DOG, folder / "a.wav"), speech="never")
    (folder / "a.srt").write_text(samples.export(samples.search("dog", folder)[0], "srt"), "utf-8")
    assert samples.index(folder, speech="never").skipped == [
        (str(folder / "a.srt"), "it lists the hits of a search, not what is said")
    ]
    assert samples.describe(folder / "a.wav").transcript == []


def test_equal_hits_come_by_path_whichever_was_indexed_first(library, folder):
    for name in "cab":
        subtitles(folder / f"{name}.srt", {1: "apples"})
        library.index(write(folder / f"{name}.wav", scene(5, [], noise=0)), speech="never")
    assert names(library.search("said:apples", limit=1)) == ["a.wav"]
    assert names(library.search("duration:5")) == ["a.wav", "b.wav", "c.wav"]
