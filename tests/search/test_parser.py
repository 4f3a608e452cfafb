import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eargrep import InputError, QueryError
from eargrep.examples import Example
from eargrep.search.parser import parse
from eargrep.search.query import Clause, Event, InPath, InRange, Label, Like, Then, Words
from eargrep.timeline import Segment


@pytest.mark.parametrize(
    "text",
    [
        "goat bleating indoors",
        "a vet's waiting room",
        "note: dog at 12:30",
        'a 12" record',
        'he said "hello',
        "hi-hat - open",
        "first this then that",
        "-6 dB hum",
        "heart rate: 120",
        "dog OR rooster",
    ],
)
def test_a_plain_sentence_is_just_words(text):
    assert parse(text) == Clause((Words(text),))


def test_every_kind_of_term():
    query = parse('"door slam" heavy -rain -name:test said:"thank you" like:"/my take.wav"@4-6.5 ono:bleat event:piha')
    assert query.terms == (
        Words("door slam heavy", phrases=("door slam",)),
        Words("thank you", ("speech",), ("thank you",)),
        Like(Example.parse("/my take.wav@4-6.5")),
        Label("ono", "bleat"),
        Event("piha"),
    )
    assert query.terms[2].example.span == Segment(4, 6.5)
    assert query.excluded == (Words("rain"), Words("test", ("name",)))


def test_filters():
    query = parse("duration:..3 path:foley channels:stereo rate:44.1k.. duration:1:30..2m -path:old")
    assert query.filters == (
        InRange("duration", 0, 3),
        InPath("foley"),
        InRange("channels", 2, 2),
        InRange("rate", 44_100, math.inf),
        InRange("duration", 90, 120),
    )
    assert query.excluded_filters == (InPath("old"),)


def test_ranges_can_be_written_with_a_dash_or_a_comparison():
    assert parse("duration:2-5 rate:>=48k channels:<=2") == parse("duration:2..5 rate:48k.. channels:..2")
    above, below = parse("channels:>2 duration:<3").filters
    assert 2 < above.low < 2.001 and above.high == math.inf and below.low == 0 and 2.999 < below.high < 3


def test_a_space_after_a_leading_field_is_forgiven():
    assert parse("event: piha") == parse("event:piha")
    assert parse('path:"a b" rate:48k said: hold') == parse('path:"a b" rate:48k said:hold')
    assert parse("by: speech sheep -said: cattle THEN said: pigs") == parse("By:said sheep -said:cattle THEN said:pigs")


def test_by_holds_the_plain_words_of_every_step():
    query = parse("by:said thank you -rain THEN by:name goodbye by:hand")
    assert query.first == Clause((Words("thank you", ("speech", "name")),), (Words("rain"),))
    assert query.second == Clause((Words("goodbye by: hand", ("speech", "name")),))


def test_filters_as_people_type_them():
    assert parse("bell duration: ..3 channels: 5.1 rate: 44.1k") == parse("bell duration:..3 channels:6 rate:44100")
    assert parse("rate:44.1..96") == parse("rate:44100..96000")


def test_and_beside_a_field_is_no_word():
    assert parse("said:budget AND said:cuts AND dog") == parse("said:budget said:cuts dog")


def test_not_in_capitals_excludes():
    assert parse("rain NOT thunder") == parse("rain -thunder") != parse("rain not thunder")


def test_then_binds_loosest_and_chains():
    a, b, c = (Clause((Words(text),)) for text in ("foot steps", "door", "scream"))
    assert parse("foot steps THEN door THEN/30 scream") == Then(Then(a, b, 5), c, 30)


@pytest.mark.parametrize(
    ("text", "position", "problem"),
    [
        ("dog duration:long", 4, "takes a number"),
        ("dog duration:>long", 4, "takes a number"),
        ("dog duration:5..2", 4, "ends before"),
        ('dog said:"hello', 4, "never closed"),
        ("dog durration:..3", 4, "did you mean duration"),
        ("name:horse OR name:door", 11, "only plain words"),
        ("said:sheep or said:cattle", 11, "only plain words"),
        ("dog channels:2.5", 4, "takes a number"),
        ("dog like:", 4, "needs a value"),
        ("THEN dog", 0, "before it"),
        ("dog THEN", 4, "after it"),
        ("dog THEN/soon cat", 4, "number of seconds"),
        ("-dog", 0, "only excludes"),
        ("  ", 0, "no words"),
    ],
)
def test_a_mistake_is_pointed_at(text, position, problem):
    with pytest.raises(QueryError, match=problem) as caught:
        parse(text)
    assert caught.value.position == position


def test_limits():
    with pytest.raises(InputError, match="limit is 2,000"):
        parse("a" * 2001)
    with pytest.raises(InputError, match="more than 32"):
        parse("dog " + "-cat " * 33)


pieces = st.sampled_from(
    ['"', "-", ":", " ", "..", "<", "THEN", "/", "@", "dog", "OR", "3", "like", "said", "rate", "\n", "é", "\udcff"]
)


@given(st.lists(pieces, max_size=14).map("".join) | st.text(max_size=30))
def test_any_text_parses_or_is_refused_clearly(text):
    try:
        assert str(parse(text))
    except QueryError as error:
        assert 0 <= error.position <= len(text)
