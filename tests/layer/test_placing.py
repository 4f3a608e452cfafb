import numpy as np
import pytest

from eargrep.layer.acoustics import MEASURES
from eargrep.layer.phrases import phrases
from eargrep.layer.text import place
from eargrep.layer.vocabulary import vocabulary
from eargrep.models.text_encoder import text_encoder
from eargrep.sound.builtin import builtin
from eargrep.text.words import content_words, stem_all, stems, words


def welcome(text):
    return {
        label.name for label, weight in zip(vocabulary().semantic, place(text).relevance, strict=True) if weight >= 0.55
    }


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("goat bleating indoors", "goat"),
        ("the thing that goes boing", "boing"),
        ("someone asleep and very loud", "snoring"),
        ("a dog or a rooster", "dog bark"),
        ("dog rooster", "dog bark"),
        ("dog rooster", "rooster"),
        ("ribbit", "frog"),
        ("kaboooom", "explosion"),
        ("fwoosh", "whoosh"),
        ("tik tik tik", "click"),
        ("hahahaha", "laughter"),
        ("quacking", "duck"),
        ("thnuder", "thunder"),
        ("helicoptor", "helicopter"),
        ("doooog", "dog bark"),
        ("heavy door, creaks then slams", "door creak"),
        ("heavy door, creaks then slams", "door slam"),
    ],
)
def test_text_lands_on_its_label(text, label):
    assert label in welcome(text)


@pytest.mark.parametrize("text", ["interest rates", "Schmidt", "кошка", "vintage citroen"])
def test_text_that_names_no_sound_lands_nowhere(text):
    assert not welcome(text)


def test_impressions_stand_alone_or_qualify():
    assert place("spooky").is_only_impression and place("spooky").impressions == ("eerie",)
    assert place("eerie wind").impressions == ("eerie",) and "wind" in welcome("eerie wind")
    assert not place("music").is_only_impression


def test_the_vocabulary_is_whole():
    known = vocabulary()
    assert len(known.position) == len(known.semantic) > 500 and len(known.onomatopoeias) > 100
    assert known.sounds_like.any(axis=1).all()
    assert {name for label in known.semantic for name in label.impressions} <= {feel.name for feel in known.impressions}
    assert all(measure[1:] in MEASURES for feel in known.impressions for measure in feel.measures)


def test_shipped_arrays_match_the_vocabulary():
    labels = vocabulary().semantic
    assert len(builtin().labels[0]) == len(labels)
    assert phrases().count == sum(len(label.phrases) for label in labels)
    for row in range(0, len(labels), 40):
        assert phrases().nearest(text_encoder().embed(labels[row].phrases[-1]))[row] > 0.97


def test_a_kindred_word_covers_in_part_and_an_unknown_one_only_itself():
    texts = [stems(text) for text in ("dog zorblax", "dog", "puppy", "violin", "zorblix", "")]
    both, same, kindred, unrelated, unknown, empty = phrases().coverage({"dog": 0.75, "zorblax": 0.25}, texts)
    assert (both, same, unknown, empty) == (1, 0.75, 0, 0)
    assert unrelated < 0.1 < 0.5 < kindred <= same


def test_the_space_has_every_word_of_the_vocabulary():
    said = {
        stem for label in vocabulary().semantic for phrase in label.phrases for stem in stem_all(content_words(phrase))
    }
    assert set(phrases().stem_rows) == said


def test_a_text_embeds_the_same_alone_and_among_others():
    assert np.array_equal(
        text_encoder().embed_all(["a dog", "a long and different text"])[0], text_encoder().embed("a dog")
    )


def test_words_are_folded_and_unspaced_scripts_split():
    assert words("Don't, CAFÉ_crème 雨の音") == ["dont", "cafe", "creme", "雨", "の", "音"]
    assert stems("Dogs barking") == stems("dog barks")
