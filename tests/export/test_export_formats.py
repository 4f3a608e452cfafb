"""Each format is read back by a parser that other people wrote."""

import csv
import io
import os
from urllib.parse import unquote_to_bytes, urlparse

import crowsetta
import m3u8
import pytest
import rpp
import soundfile
import srt
from hypothesis import given
from hypothesis import strategies as st
from support import run

from eargrep import InputError
from eargrep.export import FORMATS
from eargrep.export.text import legal_name, printable

any_name = st.binary().map(lambda name: name.decode(errors="surrogateescape")) | st.text()


def saved(shelf, hits, format, folder):
    path = folder / "export.txt"
    path.write_bytes(shelf.library.export(hits, format).encode(errors="surrogateescape"))
    return path


def test_csv_keeps_every_path_and_holds_no_formula(shelf):
    hits = [shelf.hit(name, detail='=cmd|"x"\n@y') for name in shelf.awkward]
    rows = list(csv.DictReader(io.StringIO(shelf.library.export(hits, "csv"), newline="")))
    assert [(row["path"], float(row["start"]), float(row["end"])) for row in rows] == [
        (hit.path, hit.start, hit.end) for hit in hits
    ]
    assert rows[0]["file"] == "'=SUM(1,2) café.wav"
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@\t\r"))]


def test_csv_has_the_band_and_the_clock(shelf):
    text = shelf.library.export([shelf.hit("clock.wav", 1.5, 2, band=(900, 4000))], "csv")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["low_hz"], row["high_hz"], row["clock_time"]) == ("900.0", "4000.0", "2024-06-01T00:00:00.500")


def test_audacity_labels_are_in_time_order(shelf, folder):
    path = saved(shelf, [shelf.hit("16.wav", 1, 1.5, "a\tb\nc"), shelf.hit("16.wav")], "audacity", folder)
    labels = crowsetta.formats.seq.AudSeq.from_file(path)
    assert (list(labels.start_times), list(labels.end_times)) == ([0.25, 1], [0.75, 1.5])
    assert labels.labels[1] == r"16.wav (sound: a\tb\nc)"


def test_audacity_labels_carry_a_band(shelf, folder):
    path = saved(shelf, [shelf.hit("16.wav", band=(900, 4000))], "audacity", folder)
    (box,) = crowsetta.formats.bbox.AudBBox.from_file(path).to_bbox()
    assert (box.onset, box.offset, box.low_freq, box.high_freq) == (0.25, 0.75, 900, 4000)


def test_raven_lays_files_end_to_end(shelf, folder):
    hits = [shelf.hit("clock.wav", 1.5, 2, band=(900, 4000)), shelf.hit("16.wav", 1, 2), shelf.hit("16.wav")]
    table = crowsetta.formats.bbox.Raven.from_file(saved(shelf, hits, "raven", folder))
    assert [(box.onset, box.offset, box.low_freq, box.high_freq) for box in table.to_bbox()] == [
        (0.25, 0.75, 0, 22_050),
        (1, 2, 0, 22_050),
        (3.5, 4, 900, 4000),
    ]
    last = table.df.iloc[-1]
    assert (last["Selection"], last["Begin Path"], last["File Offset (s)"]) == (3, hits[0].path, 1.5)
    assert (last["Begin Date"], last["Begin Clock Time"]) == ("2024/6/1", "00:00:00.5000")


def test_raven_rows_survive_any_name(shelf):
    lines = shelf.library.export([shelf.hit(name) for name in shelf.awkward], "raven").splitlines()
    assert [line.count("\t") for line in lines] == [13] * (len(shelf.awkward) + 1)
    assert "\t=" not in "".join(lines)


def test_srt_has_times_and_no_markup(shelf):
    hits = [shelf.hit("16.wav", 3599.9996, 3725.5, "<i>a</i>\n\n2\n{\\an8}"), shelf.hit("16.wav")]
    cues = list(srt.parse(shelf.library.export(hits, "srt")))
    assert [(cue.index, cue.start.total_seconds(), cue.end.total_seconds()) for cue in cues] == [
        (1, 0.25, 0.75),
        (2, 3600, 3725.5),
    ]
    assert not set("<>{}\n") & set(cues[1].content)


def test_m3u_leads_to_every_file(shelf):
    hits = [shelf.hit(name) for name in shelf.awkward]
    text = shelf.library.export(hits, "m3u")
    entries = m3u8.loads(text).segments
    paths = [
        os.fsdecode(unquote_to_bytes(urlparse(entry.uri).path)) if entry.uri.startswith("file:") else entry.uri
        for entry in entries
    ]
    assert paths == [hit.path for hit in hits]
    assert {entry.duration for entry in entries} == {0.5}
    assert text.count("#EXTVLCOPT:start-time=0.250\n#EXTVLCOPT:stop-time=0.750\n") == len(hits)


def test_reaper_items_point_into_the_originals(shelf):
    hits = [shelf.hit("24.flac", 1, 2, "\"a\" 'b' `c`\n>"), *(shelf.hit(name) for name in shelf.awkward[:3])]
    items = rpp.loads(shelf.library.export(hits, "reaper")).findall(".//ITEM")
    assert [item.find("SOURCE").find("FILE")[1] for item in items] == [hit.path for hit in hits]
    assert [item.find("SOURCE").attrib[0] for item in items[:2]] == ["FLAC", "WAVE"]
    assert [[float(item.find(key)[1]) for key in ("POSITION", "LENGTH", "SOFFS")] for item in items[:2]] == [
        [0, 1, 1],
        [2, 0.5, 0.25],
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_no_hits_and_forgotten_files_export_too(shelf, format):
    assert "gone" not in shelf.library.export([], format)
    assert "gone.wav" in shelf.library.export([shelf.hit("gone.wav")], format)


def test_padding_widens_hits_as_far_as_the_file_goes(shelf):
    hits = [shelf.hit("16.wav", 0.25, 0.75), shelf.hit("16.wav", 1.2, 1.9)]
    rows = csv.DictReader(io.StringIO(shelf.library.export(hits, "csv", padding=0.5)))
    assert [(float(row["start"]), float(row["end"])) for row in rows] == [(0, 1.25), (0.7, 2)]


def test_an_unknown_format_is_named(shelf):
    with pytest.raises(InputError, match=r"no format 'xml'.*csv"):
        shelf.library.export([], "xml")


def test_the_command_exports_and_cuts(shelf, folder):
    done = run("search", "path:phone", "--format", "csv", "--clips", folder / "clips", library=shelf.library)
    (row,) = csv.DictReader(io.StringIO(done.stdout))
    (clip,) = (folder / "clips").iterdir()
    assert soundfile.info(clip).duration == pytest.approx(float(row["end"]), abs=0.001)


@given(any_name)
def test_any_text_becomes_one_valid_line(text):
    assert len(printable(text).encode().decode().splitlines()) <= 1


@given(any_name | st.sampled_from(["CON", "nul.x", "Com1 .a", "a" * 119 + "é", "...", " aux"]))
def test_any_name_becomes_legal(text):
    name = legal_name(text)
    assert 0 < len(name.encode()) <= 121
    assert not set(name) & {*'<>:"/\\|?*', *map(chr, range(32))}
    assert name[0] != "." and name[-1] not in ". "
    assert name.split(".")[0].strip().upper() not in {"CON", "NUL", "AUX", "COM1"}
