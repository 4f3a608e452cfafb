import json
import os
import pickle
import struct
import sys
import tracemalloc
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from eargrep.audio.metadata import (
    MAX_MARKERS,
    MAX_TAG_CHARACTERS,
    MAX_TAGS,
    Marker,
    Metadata,
    descriptive_text,
    read_metadata,
)

quick = settings(
    derandomize=True,
    max_examples=100,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def chunk(name, content, order="<"):
    return name + struct.pack(order + "I", len(content)) + content + b"\0" * (len(content) % 2)


def wave(*chunks, order="<"):
    fmt = chunk(b"fmt ", struct.pack(order + "HHIIHH", 1, 1, 8000, 16000, 2, 16), order)
    body = b"WAVE" + fmt + chunk(b"data", bytes(160), order) + b"".join(chunks)
    return chunk(b"RIFF" if order == "<" else b"RIFX", body, order)


def info(order="<", **fields):
    items = (chunk(name.encode(), value + b"\0", order) for name, value in fields.items())
    return chunk(b"LIST", b"INFO" + b"".join(items), order)


def bext(description=b"", date=b"2024:05:28", time=b"06-30-00"):
    return chunk(b"bext", struct.pack("256s32s32s10s8s264x", description, b"F8", b"", date, time) + b"A=PCM")


def ixml(body, prolog=""):
    return chunk(b"iXML", f"{prolog}<BWFXML>{body}</BWFXML>".encode() + b"\0\0")


def cues(*frames):
    points = (struct.pack("<II4sIII", cue, 0, b"data", 0, 0, frame) for cue, frame in enumerate(frames))
    return chunk(b"cue ", struct.pack("<I", len(frames)) + b"".join(points))


def label(cue, text, name=b"labl"):
    return chunk(name, struct.pack("<I", cue) + text + b"\0")


def id3(title):
    frame = b"TIT2" + struct.pack(">IH", len(title) + 1, 0) + b"\3" + title
    return b"ID3\4\0\0" + struct.pack(">I", len(frame)) + frame


def encode(path, container_format, codec, tags, chapters=()):
    with av.open(str(path), "w", format=container_format) as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate=48000, layout="mono")
        stream.bit_rate = 64000
        container.set_chapters(list(chapters))
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 9600), np.int16), format="s16", layout="mono")
        frame.sample_rate, frame.pts = 48000, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return path


@pytest.fixture
def read(tmp_path):
    def read(content, name="sound.wav"):
        (tmp_path / name).write_bytes(content)
        return read_metadata(str(tmp_path / name))

    return read


def test_bwf_description_recorder_lines_and_start(read):
    metadata = read(wave(bext(b"Door slams\r\nsSCENE=1\r\nsTAKE=1\r\nsSPEED=25ND\r\nsTRK1=Gull\0stale")))
    assert metadata.tags == {
        "description": "Door slams",
        "scene": "1",
        "take": "1",
        "track names": "Gull",
        "originator": "F8",
        "origination date": "2024:05:28",
        "origination time": "06-30-00",
    }
    assert metadata.recorded_at == "2024-05-28T06:30:00"
    assert pickle.loads(pickle.dumps(metadata)) == metadata


def test_a_clock_that_was_never_set_gives_no_start(read):
    assert read(wave(bext(date=b"0000-00-00"))).recorded_at is None


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_info(read, order, encoding):
    content = wave(info(order, INAM="Café door".encode(encoding), IKEY=b"wood"), order=order)
    assert read(content).tags == {"title": "Café door", "keywords": "wood"}


def test_rf64_tags_after_the_audio(read):
    ds64 = chunk(b"ds64", struct.pack("<QQQI", 0, 100, 50, 0))
    content = b"RF64\xff\xff\xff\xffWAVE" + ds64 + b"data\xff\xff\xff\xff" + bytes(100) + info(INAM=b"Rain")
    assert read(content).tags == {"title": "Rain"}


def test_a_value_is_kept_once_under_its_most_useful_key(read):
    assert read(wave(info(IPRD=b"rain", INAM=b"Rain"), chunk(b"id3 ", id3(b"Rain")))).tags == {"title": "Rain"}


def test_ixml_with_library_fields_and_a_bare_ampersand(read):
    body = (
        "<PROJECT>Cats & dogs</PROJECT><UBITS>00</UBITS><USER><FXNAME>Bark</FXNAME>"
        "<CATID>ANMLDog</CATID></USER>"
        "<ASWG><subCategory>Terrier</subCategory></ASWG>"
        "<TRACK_LIST><TRACK><NAME>Boom</NAME></TRACK><TRACK><NAME>Kennel</NAME></TRACK></TRACK_LIST>"
    )
    tags = read(wave(ixml(body))).tags
    assert tags == {
        "project": "Cats & dogs",
        "title": "Bark",
        "cat id": "ANMLDog",
        "subcategory": "Terrier",
        "track names": "Boom; Kennel",
    }
    assert descriptive_text(tags) == "Bark. Terrier. Kennel"


def test_xml_entities_are_not_expanded(read):
    prolog = '<!DOCTYPE BWFXML [<!ENTITY x "expanded">]>'
    assert read(wave(ixml("<NOTE>&x;</NOTE>", prolog))).tags == {"note": "&x;"}


def test_xmp_elements_and_attributes(read):
    xmp = (
        b'<x:xmpmeta xmlns:x="x"><r:RDF xmlns:r="r"><r:Description xmlns:d="d" d:genre="Foley">'
        b"<d:subject><r:Bag><r:li>mud</r:li><r:li>boots</r:li></r:Bag></d:subject>"
        b"</r:Description></r:RDF></x:xmpmeta>"
    )
    assert read(wave(chunk(b"_PMX", xmp))).tags == {"genre": "Foley", "keywords": "mud; boots"}


def test_cart(read):
    assert read(wave(chunk(b"cart", struct.pack("4s64s64s", b"0101", b"Jingle", b"Ann")))).tags == {
        "title": "Jingle",
        "artist": "Ann",
    }


def test_cue_points_regions_and_notes(read):
    region = chunk(b"ltxt", struct.pack("<II4s8x", 0, 4000, b"rgn "))
    labels = b"adtl" + region + label(0, b"Owl") + label(0, b"far", b"note") + label(1, b"Fox")
    assert read(wave(chunk(b"LIST", labels), cues(16000, 8000, 100))).markers == (
        Marker(1, 1, "Fox"),
        Marker(2, 2.5, "Owl: far"),
    )


def test_aiff_text_and_markers(read):
    chunks = [
        (b"COMM", struct.pack(">HIHHQ", 1, 0, 16, 16383 + 12, 8000 << 51)),
        (b"NAME", b"Bells"),
        (b"MARK", struct.pack(">HHIB5sHIB3s", 2, 1, 4000, 4, b"Ding", 2, 8000, 3, b"Hum")),
        (b"COMT", struct.pack(">HIHH4s", 1, 0, 2, 3, b"low")),
    ]
    metadata = read(chunk(b"FORM", b"AIFF" + b"".join(chunk(*item, ">") for item in chunks), ">"))
    assert metadata == Metadata({"title": "Bells"}, (Marker(0.5, 0.5, "Ding"), Marker(1, 1, "Hum: low")))


def test_audiomoth_comment_gives_the_start_and_is_no_description(read):
    comment = "Recorded at 10:25:00 04/05/2020 (UTC-3:30) by AudioMoth 24526B065D325963 at medium gain."
    for text in (comment, "opso_metadata" + json.dumps({"comment": comment, "frames": 9})):
        metadata = read(wave(info(ICMT=text.encode())))
        assert metadata.recorded_at == "2020-05-04T10:25:00-03:30"
        assert descriptive_text(metadata.tags) == ""


def test_guano(read):
    guano = b"GUANO|Version: 1.0\nTimestamp: 2023-07-01 22:15:03+02:00\nSpecies Manual ID: Myotis"
    metadata = read(wave(bext(), chunk(b"guan", guano)))
    assert metadata.recorded_at == "2023-07-01T22:15:03+02:00"
    assert descriptive_text(metadata.tags) == "Myotis"


@pytest.mark.parametrize(
    ("container_format", "codec"),
    [
        ("mp3", "libmp3lame"),
        ("flac", "flac"),
        ("ogg", "libopus"),
        ("mp4", "aac"),
        ("asf", "wmav2"),
        ("wv", "wavpack"),
        ("caf", "pcm_s16le"),
        ("matroska", "flac"),
    ],
)
def test_tags_are_found_by_content_whatever_the_extension(tmp_path, container_format, codec):
    tags = {"title": "Grüße 雨", "artist": "Ann"}
    assert read_metadata(str(encode(tmp_path / "wrong.wav", container_format, codec, tags))).tags == tags


@pytest.mark.parametrize(("container_format", "codec"), [("matroska", "flac"), ("mp3", "mp3"), ("ogg", "libopus")])
def test_chapters(tmp_path, container_format, codec):
    chapter = {
        "id": 1,
        "start": 100,
        "end": 200,
        "time_base": Fraction(1, 1000),
        "metadata": {"title": "Intro"},
    }
    (marker,) = read_metadata(str(encode(tmp_path / "a", container_format, codec, {}, [chapter]))).markers
    assert (marker.start, marker.text) == (0.1, "Intro")


def test_tags_without_audio(read):
    assert read(id3(b"Cut short"), "a.mp3").tags == {"title": "Cut short"}


def test_bad_and_unpadded_chunks_leave_the_others(read):
    broken = chunk(b"cue ", b"\x09\0\0\0abc"), ixml("<SCENE>4a</SCENE><A></B>"), chunk(b"id3 ", b"ID3\xff")
    assert read(wave(*broken, chunk(b"odd ", b"x")[:-1], info(INAM=b"Rain"))).tags == {
        "scene": "4a",
        "title": "Rain",
    }


def test_limits(read):
    many = "".join(f"<F{number}>value {number}</F{number}>" for number in range(MAX_TAGS + 50))
    count = MAX_MARKERS + 1
    labels = chunk(b"LIST", b"adtl" + b"".join(label(cue, b"x") for cue in range(count)))
    metadata = read(wave(ixml(f"<USER>{many}</USER>"), info(ICMT=b"long" * 9000), cues(*range(count)), labels))
    assert len(metadata.tags) == MAX_TAGS
    assert len(metadata.tags["comment"]) == MAX_TAG_CHARACTERS
    assert len(metadata.markers) == MAX_MARKERS


def test_a_huge_chunk_is_not_read_into_memory(tmp_path):
    size = 200_000_000
    with open(tmp_path / "a.wav", "wb") as file:
        file.write(wave() + b"iXML" + struct.pack("<I", size))
        file.seek(size, os.SEEK_CUR)
        file.write(info(INAM=b"Rain"))
    tracemalloc.start()
    try:
        assert read_metadata(file.name).tags == {"title": "Rain"}
        assert tracemalloc.get_traced_memory()[1] < size / 5
    finally:
        tracemalloc.stop()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("name", ["caf\udce9.mka", "two\nlines.mka", "concat:a.mka", "%d.png"])
def test_odd_names(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "plain", "matroska", "flac", {"title": "Rain"}).rename(name)
    assert read_metadata(name).tags == {"title": "Rain"}


def test_a_playlist_is_not_followed(tmp_path, read):
    encode(tmp_path / "a.ogg", "ogg", "libopus", {"title": "Rain"})
    assert read(b"ffconcat version 1.0\nfile a.ogg\n", "list.mp3") == Metadata()


def test_what_is_no_audio_file_has_no_metadata(tmp_path, read):
    assert read(b"") == read_metadata(str(tmp_path)) == read_metadata(str(tmp_path / "gone")) == Metadata()
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
        assert read_metadata(str(tmp_path / "pipe")) == Metadata()


def assert_storable(metadata):
    for text in [*metadata.tags, *metadata.tags.values(), *(marker.text for marker in metadata.markers)]:
        assert text.encode()
        assert "\0" not in text
    assert all(0 <= marker.start <= marker.end for marker in metadata.markers)


@quick
@given(
    damage=st.lists(st.tuples(st.integers(0, 1100), st.integers(0, 255)), max_size=30),
    cut=st.integers(0, 400),
)
def test_damage_never_raises(read, damage, cut):
    labels = chunk(b"LIST", b"adtl" + label(0, b"Owl"))
    content = bytearray(wave(info(INAM=b"a"), cues(8), labels, ixml("<NOTE>b</NOTE>"), bext(b"c")))
    for position, value in damage:
        content[position % len(content)] = value
    assert_storable(read(content[: len(content) - cut]))


CHUNK_NAMES = [
    b"fmt ",
    b"COMM",
    b"bext",
    b"iXML",
    b"_PMX",
    b"id3 ",
    b"guan",
    b"COMT",
    b"MARK",
    b"cue ",
    b"ANNO",
]


@quick
@given(chunks=st.lists(st.builds(chunk, st.sampled_from(CHUNK_NAMES), st.binary(max_size=60)), max_size=6))
def test_arbitrary_chunks_never_raise(read, chunks):
    assert_storable(read(wave(*chunks)))
