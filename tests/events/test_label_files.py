import pytest
from hypothesis import given
from hypothesis import strategies as st

from eargrep.errors import InputError
from eargrep.events.label_files import parse_labels, read_labels
from eargrep.timeline import Segment

RAVEN = "Selection\tView\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tSpecies\n"


def marks(folder, text, wanted="piha", *, name="dawn.txt", offered=(), insist=False):
    (folder / "dawn.wav").touch()
    (folder / name).write_text(text, encoding="utf-8")
    return read_labels([folder / name], wanted, insist, list(offered), [])[0]


def test_audacity_labels_with_the_name_are_examples_and_the_rest_counter_examples(folder):
    found = marks(folder, "1.5\t2\tPiha call\n\\\t900.5\t5000\n3\t4\twren\n1.8\t2.2\twren\n5\t6\t\n")
    assert [(m.span, m.positive, m.band) for m in found] == [
        (Segment(1.5, 2), True, (900.5, 5000)),
        (Segment(3, 4), False, None),
    ]
    assert {mark.path for mark in found} == {str(folder / "dawn.wav")}


@pytest.mark.parametrize("texts", [("", ""), ("SCPI", "scpi"), ("Sound 1", "Sound 2"), ("1", "2")])
def test_labels_that_can_only_mean_one_thing_all_count(folder, texts):
    assert [m.positive for m in marks(folder, "1\t2\t{}\n3\t4\t{}\n".format(*texts))] == [True, True]


def test_loose_spellings_count_and_doubtful_labels_take_no_side(folder):
    found = marks(folder, "1\t2\tpiha\n3\t4\tPIHA.\n5\t6\tpiha 2\n7\t8\tpiha?\n")
    assert [(mark.span.start, mark.positive) for mark in found] == [(1, True), (3, True), (5, True)]


def test_a_choice_between_labels_is_never_guessed(folder):
    with pytest.raises(InputError, match=r"'owl' \(1\), 'wren' \(1\).*--label"):
        marks(folder, "1\t2\towl\n3\t4\twren\n")
    with pytest.raises(InputError, match="no label 'piha'"):
        marks(folder, "1\t2\towl\n", insist=True)


def test_points_and_decimal_commas(folder):
    assert [m.span for m in marks(folder, "2,0\t2,0\n3,25\t4,5\n")] == [Segment(1.5, 2.5), Segment(3.25, 4.5)]


@pytest.mark.parametrize("row", ['"1.5"\t"2.0"\t"piha"', "1,5;2,0;piha", "1.5,2.0,piha", '"1.5","2.0","piha"'])
def test_audacity_labels_that_a_spreadsheet_saved(folder, row):
    assert [m.span for m in marks(folder, f"{row}\n;;\n", insist=True)] == [Segment(1.5, 2)]


@pytest.mark.parametrize("above", ["Dawn chorus, site 3\n\n", "Dawn\t\t\n"])
@pytest.mark.parametrize("row", ["1.5\t2\tpiha", "1.500000e+00\t20E-1\tpiha"])
def test_audacity_labels_under_a_title_or_with_exponents(folder, above, row):
    assert [m.span for m in marks(folder, f"{above}{row}\n")] == [Segment(1.5, 2)]


def test_an_unknown_header_is_no_title(folder):
    with pytest.raises(InputError, match="no start column among 'onset_ms', 'length'"):
        marks(folder, "onset_ms\tlength\n1500\t2000\n")


def test_a_spreadsheets_error_is_no_comment(folder):
    with pytest.raises(InputError, match="line 3"):
        marks(folder, "# dawn\n1\t2\tpiha\n#DIV/0!\t4\tpiha\n")


def test_raven_lists_a_selection_once_for_each_view(folder):
    rows = "1\tWaveform 1\t1\t2\t800\t4000\tpiha\n1\tSpectrogram 1\t1\t2\t800\t4000\tpiha\n"
    (mark,) = marks(folder, RAVEN + rows, name="dawn.Table.1.selections.txt")
    assert (mark.path, mark.span, mark.band) == (str(folder / "dawn.wav"), Segment(1, 2), (800, 4000))


def test_raven_file_sequences_use_the_offset_into_the_named_file(folder):
    table = "Begin Time (s)\tEnd Time (s)\tBegin Path\tFile Offset (s)\n3601\t3603\tD:\\site\\dawn.wav\t1\n"
    (mark,) = marks(folder, table, name="season.txt")
    assert (mark.path, mark.span) == (str(folder / "dawn.wav"), Segment(1, 3))


def test_several_files_are_read_as_one(folder):
    tables = {"dawn": "1\t2\tpiha\n", "noon": "3\t4\twren\n", "dusk": ""}
    for name, text in tables.items():
        (folder / f"{name}.wav").touch()
        (folder / f"{name}.txt").write_text(text)
    found, _files = read_labels([folder / f"{name}.txt" for name in tables], "piha", False, [], [])
    assert [(m.path, m.positive) for m in found] == [
        (str(folder / "dawn.wav"), True),
        (str(folder / "noon.wav"), False),
    ]


def test_the_audio_must_be_known(folder):
    with pytest.raises(InputError, match="which audio file"):
        marks(folder, "1\t2\n", name="mine.txt")
    assert marks(folder, "1\t2\n", name="mine.txt", offered=["/x/take.flac"])[0].path == "/x/take.flac"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2\t1\tx\n", "line 1.*before"),
        ("1\t2\nsoon\n", "line 2"),
        ("n/a\t2.000000\tx\n3\t4\tx\n", "line 1: expected a start"),
        (RAVEN, "no labels"),
        ("", "no labels"),
    ],
)
def test_mistakes_are_named(folder, text, cause):
    with pytest.raises(InputError, match=cause):
        marks(folder, text)


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(1, 10**4), st.text('aé"; 1', max_size=6)), min_size=1))
def test_audacity_labels_read_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "written.txt"
    path.write_text("".join(f"{at / 8}\t{(at + size) / 8}\t{text}\n" for at, size, text in rows), encoding="utf-8")
    expected = [(Segment(at / 8, (at + size) / 8), text.strip()) for at, size, text in rows]
    assert [(label.span, label.text) for label in parse_labels(path)] == expected
