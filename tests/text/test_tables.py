import csv
import io
import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from eargrep.errors import InputError
from eargrep.text import tables
from eargrep.text.tables import Row, read_table, read_text

COLUMNS = {"file": ["file name", "file"], "text": ["description", "notes"]}

quick = settings(
    derandomize=True,
    max_examples=150,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture
def read(tmp_path):
    def read(text, required=("file",)):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return read_table(tmp_path / "table.csv", COLUMNS, required)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "niño", "São João", "naïve “café”, 20°C, £5", "Tür schlägt"])
def test_encodings(tmp_path, encoding, text):
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a") == text


@quick
@given(text=st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
def test_utf8_is_never_taken_for_something_else(tmp_path, text):
    (tmp_path / "a").write_bytes(text.encode())
    assert read_text(tmp_path / "a") == text


def test_what_is_not_a_text_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TEXT_BYTES", 100)
    (tmp_path / "big").write_text("x" * 101)
    (tmp_path / "sheet.xlsx").write_bytes(b"PK\3\4\0\0\x08\0")
    causes = {"big": "limit", "sheet.xlsx": "not text", ".": "folder", "gone": "cannot read"}
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
        causes["pipe"] = "pipe or device"
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('file,description\na.wav,"dog, big"', 2),
        ("File_Name;DESCRIPTION\r\na.wav;dog, big\r\n", 2),
        ("notes\tfile\tdescription\rcat\ta.wav\tdog, big\r", 2),
        ("file | notes\n a.wav | dog, big", 2),
        ("sep=:\nfile:notes\na.wav:dog, big", 3),
        ("Notes\nMade by; Ann\n\n;file;;notes;\n;;;;\n;a.wav;;dog, big;", 6),
        ("file;notes\na.wav;dog, big\nfile;notes", 2),
        ("file;notes;notes\na.wav;;dog, big", 2),
    ],
)
def test_layouts(read, text, line):
    assert read(text) == [Row(line, {"file": "a.wav", "text": "dog, big"})]


def test_short_rows_absent_columns_and_single_columns(read):
    assert read("file,notes\na.wav") == [Row(2, {"file": "a.wav", "text": ""})]
    assert read("notes\ndog, big", required=()) == [Row(2, {"file": "", "text": "dog, big"})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no readable header.*file name, file"),
        ("\nclip,notes\na.wav,dog", "line 2: no file column among 'clip', 'notes'.*file name, file"),
        ("file,notes\na.wav,dog, big", "line 2: 3 cells"),
        ('file,notes\na.wav,"dog\nb.wav,cat\n', "line 2: a quote"),
        ('file,notes\na.wav,"dog\nb.wav,"cat"\n', "line 2: a quote"),
        ("file,notes,notes\na.wav,dog,cat", "line 2: the columns headed 'notes'"),
    ],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


cell = st.text("aé雨 ,;|\t\"'\n", max_size=8).map(lambda text: f"x{text}x")


@quick
@given(rows=st.lists(st.tuples(cell, cell), max_size=5), delimiter=st.sampled_from(",;\t|"))
def test_reads_what_csv_writes(read, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("file", "notes"), *rows])
    assert [tuple(row.values.values()) for row in read(text.getvalue())] == rows


@quick
@given(pieces=st.lists(st.sampled_from(["file", "notes", "sep=", *',;\t|"\n\r x'])))
def test_any_text_is_read_or_refused(read, pieces):
    with suppress(InputError):
        read("".join(pieces))
