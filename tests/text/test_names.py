import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eargrep.text.names import meaningful_words, name_text, split_words


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("heavyDoor_slam-02b", "heavy Door slam 02 b"),
        ("DOORWood", "DOOR Wood"),
        ("UFOsLanding", "UFOs Landing"),
        ("Cafe\u0301Noir", "Café Noir"),
        ("громкаяДверь", "громкая Дверь"),
        ("बारिश_雨2", "बारिश 雨 2"),
        ("caf\udce9\nbar", "caf bar"),
    ],
)
def test_split_words(name, words):
    assert split_words(name) == words.split()


@pytest.mark.parametrize(
    ("stem", "text"),
    [
        ("door_slam", "door slam"),
        ("ZOOM0042", "ZOOM 0042 ZOOM0042"),
        ("A101_3", "A 101 3 A101_3"),
        ("DOORWood_Old creak", "doors wood Old creak DOORWood_Old"),
        ("ANMLDog-Terrier_Yap", "animals dog Terrier Yap ANMLDog-Terrier_Yap"),
        ("MIX_bus", "MIX bus"),
        ("3fa9beef", "3fa9beef"),
    ],
)
def test_name_text(stem, text):
    assert name_text(stem) == text


@pytest.mark.parametrize(
    "text",
    [
        "00365cb8",
        "1-81269-A-3",
        "3fa9beef",
        "ZOOM0042",
        "ZOOM0042_Tr1",
        "STE-000",
        "DR0000_0123",
        "20240528_100000",
        "12Mar2020",
        "2024-05-28T10:00",
        "take3_final_copy.wav",
        "96kHz_24bit",
        "deadbeef-face-4bad-cafe-0123456789ab",
        "New Folder (2)",
        "Day 3",
        "Xk4q9ZpL2v",
        "3rd March 2021",
        "Untitled stereo mix",
    ],
)
def test_names_that_say_nothing(text):
    assert meaningful_words(text) == []
    if text.isalnum():
        assert meaningful_words(name_text(text)) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("camera zoom 01", "camera zoom"),
        ("soldiers march 02", "soldiers march"),
        ("cafe01 bee2", "cafe bee"),
        ("ANMLDog_Dog barkingLoud", "animals dog barking loud"),
        ("Дождь 雨", "дождь 雨"),
    ],
)
def test_meaningful_words(text, words):
    assert meaningful_words(text) == words.split()
    assert meaningful_words(name_text(text)) == words.split()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.characters() | st.sampled_from("aAsZ09_ \udce9\0")))
def test_no_letter_is_lost_and_the_text_is_storable(name):
    letters = filter(str.isalpha, unicodedata.normalize("NFC", name))
    assert list(filter(str.isalpha, "".join(split_words(name)))) == list(letters)
    assert b"\0" not in name_text(name).encode()
    assert all(word == word.lower() for word in meaningful_words(name))
