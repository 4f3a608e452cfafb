import base64
import codecs
import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from support import COMMAND, DOG, PHONE, THUNDER, run

from eargrep.audio import decode
from eargrep.audio.source import Source
from eargrep.timeline import Segment
from eargrep.web.examples import KEPT_UPLOADS


def hits(client, query, **more):
    response = client.get("/api/search", params={"q": query, **more})
    assert response.status_code == 200, response.text
    return response.json()["hits"]


def numbers(text):
    return np.frombuffer(base64.b64decode(text), np.uint8)


def audio(client, file, start, end, rate):
    response = client.get(f"/api/files/{file}/audio", params={"start": start, "end": end, "rate": rate})
    return soundfile.read(io.BytesIO(response.content), dtype="float32")[0]


@pytest.fixture(scope="module")
def tape(desk, collection):
    return desk.library.media.find(str(collection.audio / "tape.wma"))


def test_hits_are_those_of_the_library(client, desk):
    shown = hits(client, "dog barking")
    assert [(hit["path"], hit["start"], hit["score"]) for hit in shown] == [
        (hit.path, hit.start, hit.score) for hit in desk.library.search("dog barking")
    ]
    assert "dog bark" in shown[0]["labels"]


def test_a_hit_in_a_long_file_is_drawn_with_its_surroundings(client):
    hit = hits(client, "dog barking path:tape")[0]
    start, end = hit["shown"]
    assert 110 < start < hit["start"] < hit["end"] < end
    loudest = start + numbers(hit["waveform"]).argmax() / len(numbers(hit["waveform"])) * (end - start)
    assert hit["start"] - 0.1 < loudest < hit["end"]


def test_a_hit_has_the_words_said_during_it(client):
    assert "Marguerite" in hits(client, "name:call")[0]["words"]
    assert not hits(client, "name:tape")[0]["words"]


def test_audio_is_exactly_the_span(client, desk):
    original, rate = soundfile.read(DOG, dtype="float32")
    played = audio(client, desk.library.media.find(str(DOG)), 0.25, 0.75, rate)
    assert np.array_equal(played, original[rate // 4 : 3 * rate // 4])


@settings(max_examples=15)
@given(st.floats(0.11, 1.6))
def test_resampled_pieces_join_without_a_seam(desk, seam):
    def piece(start, end):
        wave = desk.library.media.audio(desk.library.media.find(str(PHONE)), Segment(start, end), 48_000)
        return soundfile.read(io.BytesIO(wave))[0]

    joined = np.concatenate([piece(seam - 0.1, seam), piece(seam, seam + 0.1)])
    assert np.allclose(joined, piece(seam - 0.1, seam + 0.1), atol=2e-3)


def test_audio_is_exact_deep_in_a_format_that_browsers_cannot_play(client, collection, tape):
    whole, rate = decode.read(Source(str(collection.audio / "tape.wma")))
    played = audio(client, tape, 122, 123, rate)
    assert len(played) == rate
    lag = np.correlate(whole[0, 122 * rate - 100 : 123 * rate + 100], played).argmax() - 100
    assert abs(lag) <= rate / 1000  # ASF keeps times in whole milliseconds.


@pytest.mark.parametrize("start", [0, 110], ids=["from the index", "from the audio"])
def test_pictures_show_sound_where_it_is(client, tape, start):
    span = {"start": start, "end": 130, "columns": 130 - start}
    peaks = numbers(client.get(f"/api/files/{tape}/waveform", params=span).json()["peaks"])
    picture = client.get(f"/api/files/{tape}/spectrogram", params=span).json()
    image = numbers(picture["image"]).reshape(130 - start, -1)
    for loudness in (peaks, image.max(axis=1)):
        assert loudness[122 - start] > 100 and not loudness[-18:-10].any()
    assert 300 < picture["hertz"][image[122 - start].argmax()] < 2500


@settings(max_examples=30)
@given(st.floats(0, 140), st.floats(1e-6, 0.3) | st.floats(121, 1e6), st.integers(1, 300))
def test_any_span_can_be_drawn(desk, tape, start, seconds, columns):
    span = Segment(start, start + seconds)
    assert len(desk.library.media.waveform(tape, span, columns)) == columns
    assert len(desk.library.media.spectrogram(tape, span, columns).image) == columns


def test_every_cell_of_the_map_finds_something(client):
    layer = client.get("/api/map").json()
    assert layer["counts"][layer["categories"].index("animals")][layer["onomatopoeias"].index("woof")] in (1, 2)
    for row, column in np.argwhere(layer["counts"]):
        assert hits(client, f'category:"{layer["categories"][row]}" ono:"{layer["onomatopoeias"][column]}"')


def test_every_chip_can_be_searched(client):
    chips = client.get("/api/explain", params={"q": "eerie dog barking"}).json()["chips"]
    assert {chip["axis"] for chip in chips} == {"category", "ono", "feel"}
    for chip in chips:
        assert hits(client, f"dog {chip['term']}", min_score=0)


def test_an_odd_name_is_shown_searched_by_and_exported(client, desk, collection):
    (hit,) = hits(client, "name:odd path:odd")
    assert hit["name"].isprintable()
    assert client.get(f"/api/files/{hit['file']}").json()["path"] == hit["path"]
    assert {one["name"] for one in hits(client, f"like:#{hit['file']}")[:2]} == {hit["name"], THUNDER.name}
    table = client.get("/api/export", params={"q": "path:odd", "format": "csv"}).content
    assert table.startswith(codecs.BOM_UTF8) and os.fsencode(collection.odd).replace(b'"', b'""') in table


def test_an_export_is_the_one_that_the_library_writes(client, desk):
    response = client.get("/api/export", params={"q": "dog barking", "format": "reaper"})
    assert response.text == desk.library.export(desk.library.search("dog barking", limit=None), "reaper")


def test_clips_come_as_a_zip_and_leave_nothing_behind(client, desk):
    before = set(desk.scratch.iterdir())
    response = client.get("/api/clips", params={"q": "dog barking", "padding": 0.5})
    assert len(zipfile.ZipFile(io.BytesIO(response.content)).namelist()) == len(hits(client, "dog barking"))
    assert set(desk.scratch.iterdir()) == before


def test_an_upload_is_searched_by_but_not_indexed_or_kept_for_ever(client, desk):
    files = client.get("/api/status").json()["files"]
    terms = [
        client.post("/api/uploads", params={"name": "../../my dog.wav"}, content=DOG.read_bytes()).json()["term"]
        for _ in range(KEPT_UPLOADS + 1)
    ]
    assert hits(client, terms[-1])[0]["name"] == DOG.name
    assert "drop or record it again" in client.get("/api/search", params={"q": terms[0]}).json()["error"]
    assert len(list(desk.scratch.glob("*/*.wav"))) == KEPT_UPLOADS
    assert client.get("/api/status").json()["files"] == files


def test_a_file_that_has_gone_is_drawn_but_not_played(client, desk, collection):
    file, away = desk.library.media.find(str(collection.odd)), collection.audio / "away"
    span = {"start": 0, "end": 1}
    collection.odd.rename(away)
    try:
        played = client.get(f"/api/files/{file}/audio", params=span)
        assert played.status_code == 409 and "drive" in played.json()["error"]
        assert numbers(client.get(f"/api/files/{file}/waveform", params=span).json()["peaks"]).any()
    finally:
        away.rename(collection.odd)


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("search?q=dog+duration:x", 400, "duration: takes"),
        ("search?q=dog&limit=0", 400, "limit"),
        ("search?q=dog&min_score=nan", 400, "min_score"),
        ("search?q=like:%231@2-1", 400, "span"),
        ("files/99999999999999999999999", 404, "no such file"),
        ("files/1/audio?start=2&end=1", 400, "end after"),
        ("files/1/audio?start=0&end=61", 400, "at most 60"),
        ("files/1/audio?start=500&end=501", 400, "after the file ends"),
        ("files/1/waveform?start=0&end=inf", 400, "end"),
        ("export?q=dog&format=xml", 400, "no format"),
        ("clips?q=path:nowhere", 400, "no hits"),
        ("marks?detector=nobody", 400, "no detector"),
    ],
)
def test_a_bad_request_is_told_why(client, path, status, cause):
    response = client.get(f"/api/{path}")
    assert response.status_code == status and cause in response.json()["error"]


def test_an_upload_without_audio_is_told_why(client, desk):
    response = client.post("/api/uploads", params={"name": "notes.txt"}, content=b"hello")
    assert response.json()["error"].startswith("can't use notes.txt as an example")
    assert not list(desk.scratch.glob("*/notes.txt"))


def test_stopping_answers_a_request_that_is_still_at_work(desk, serving, monkeypatch):
    began = threading.Event()

    def endless():
        began.set()
        while True:
            desk.activity.advance(0)
            time.sleep(0.01)

    monkeypatch.setattr(desk.library, "status", endless)
    with ThreadPoolExecutor() as pool, serving(desk) as url:
        answer = pool.submit(urllib.request.build_opener(urllib.request.ProxyHandler({})).open, url + "api/status")
        assert began.wait(60)
    with answer.exception() as refusal:
        assert json.load(refusal) == {"error": "the server was stopped"}


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_the_command_serves_until_it_is_stopped(desk, folder):
    command = [*COMMAND, "serve", "--port", "0", "--json", "--library", str(desk.library.folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(folder)}) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url + "api/status") as response:
                assert json.load(response)["skipped_count"] == 1
            taken = run("serve", "--port", url.split(":")[-1].strip("/"), library=desk.library)
            assert taken.returncode == 2 and "can't listen" in taken.stderr
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    assert not list(folder.glob("eargrep-*"))
