import pytest
from hypothesis import given
from hypothesis import strategies as st

from eargrep.errors import InputError
from eargrep.examples import Example
from eargrep.timeline import Grid, Segment, format_time, merge, parse_time

times = st.floats(0, 100_000)
segments = st.tuples(times, times).map(lambda pair: Segment(*sorted(pair)))


@given(times)
def test_a_formatted_time_reads_back(seconds):
    assert parse_time(format_time(seconds)) == pytest.approx(seconds, abs=0.0501)


@pytest.mark.parametrize(
    ("text", "seconds"), [("7.5", 7.5), ("41:07", 2467), ("1:02:03.5", 3723.5), (".5", 0.5), ("90:00", 5400)]
)
def test_times_as_people_write_them(text, seconds):
    assert parse_time(text) == seconds


@pytest.mark.parametrize("text", ["", "1:75", "1:61:00", "-1", "1e3", "nan", "1:2:3:4", "٣"])
def test_other_text_is_no_time(text):
    assert parse_time(text) is None


@given(segments, segments)
def test_overlap_is_symmetric_and_bounded(first, second):
    assert first.overlap(second) == second.overlap(first) <= min(first.duration, second.duration)
    assert first.within(second).duration == pytest.approx(first.overlap(second))


@given(segments, st.sampled_from([0.04, 1.0, 120.0]))
def test_covering_steps_hold_the_span_with_none_to_spare(span, step):
    steps = Grid(step).covering(span)
    covered = Grid(step).span(steps.start, steps.stop)
    assert covered.start <= span.start + 1e-3 and covered.end >= span.end - 1e-3
    assert covered.duration <= span.duration + 2 * step


@given(st.integers(0, 3_000_000), st.sampled_from([0.04, 1.0, 120.0]))
def test_a_step_covers_only_itself(index, step):
    assert Grid(step).covering(Grid(step).span(index)) == range(index, index + 1)


@given(st.lists(segments, max_size=8), st.floats(0, 50))
def test_merged_spans_are_apart_and_lose_nothing(spans, gap):
    merged = merge(spans, gap)
    assert all(later.start > earlier.end + gap for earlier, later in zip(merged, merged[1:], strict=False))  # noqa: RUF007
    assert all(any(whole.hull(span) == whole for whole in merged) for span in spans)


def test_an_example_is_a_file_or_a_span_of_one(folder):
    plain, odd = folder / "a.wav", folder / "b.wav@1-2"
    plain.touch()
    odd.touch()
    assert Example.parse(f"{plain}@41:07-41:09") == Example(str(plain), Segment(2467, 2469))
    assert Example.parse(odd) == Example(str(odd))
    assert Example.parse(f"{odd}@3-4.5") == Example(str(odd), Segment(3, 4.5))
    with pytest.raises(InputError, match="must end after"):
        Example.parse(f"{plain}@3-2")
    with pytest.raises(InputError, match="can't read the span"):
        Example.parse(f"{plain}@soon")
