import struct

import av
import numpy as np
import pytest
from support import write

from eargrep.audio import decode
from eargrep.audio.source import Source
from eargrep.audio.wavelet import band_centres, wavelet_image
from eargrep.errors import AudioError
from eargrep.timeline import Segment

RATE = 48_000
CLICK_AT = 47.25


@pytest.fixture(scope="module")
def signal():
    """Fifty seconds of faint noise, with one loud burst."""
    samples = np.random.default_rng(0).normal(0, 0.01, 50 * RATE).astype(np.float32)
    samples[round(CLICK_AT * RATE) :][:480] = np.sin(np.arange(480) * 0.3) * 0.8
    return samples


def burst_time(source, span):
    samples, rate = decode.read(source, span)
    return span.start + np.argmax(np.abs(samples[0]) > 0.3) / rate


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", None), ("a.flac", None), ("a.mp3", None), ("a.opus", "libopus"), ("a.m4a", "aac"), ("a.mka", "flac")],
)
def test_a_seek_lands_where_reading_from_the_start_does(folder, signal, name, codec):
    source = decode.survey(str(write(folder / name, signal, RATE, codec=codec, bit_rate=128_000)))
    assert source.duration == pytest.approx(50, abs=0.1)
    assert burst_time(source, Segment(0, 50)) == pytest.approx(CLICK_AT, abs=0.002)
    assert burst_time(source, Segment(46.5, 48)) == pytest.approx(CLICK_AT, abs=0.002)
    assert decode.read(source, Segment(46.5, 48))[0].shape == (1, 1.5 * RATE)


def test_the_seek_points_of_an_mp3_outlast_new_tags(folder, signal):
    source, digest = decode.identify(str(path := write(folder / "a.mp3", signal, RATE, bit_rate=128_000)))
    write(path, signal, RATE, bit_rate=128_000, comment="a long note " * 5000)
    path.write_bytes(path.read_bytes() + b"TAG" + b"title".ljust(125, b"\0"))
    assert source.seek_points and decode.identify(str(path)) == (source, digest)
    assert burst_time(source, Segment(46.5, 48)) == pytest.approx(CLICK_AT, abs=0.002)


def film(path, signal, shade=0, delay=0):
    with av.open(str(path), "w") as container:
        pictures, sound = container.add_stream("mpeg4", 1, width=32, height=32), container.add_stream("aac", RATE)
        sound.layout = "mono"
        for second, samples in enumerate(signal.reshape(-1, 1, RATE)):
            picture = av.VideoFrame.from_ndarray(np.full((32, 32, 3), shade, np.uint8))
            frame = av.AudioFrame.from_ndarray(samples, "flt", "mono")
            picture.pts, frame.pts, frame.sample_rate = second, (second + delay) * RATE, RATE
            container.mux(pictures.encode(picture) + sound.encode(frame))
        container.mux(pictures.encode(None) + sound.encode(None))
    return str(path)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_film_is_known_by_its_sound_and_when_that_begins(folder, signal, name):
    def digest(**changes):
        source, found = decode.identify(film(folder / name, signal[44 * RATE :], **changes))
        return found, round(burst_time(source, Segment(3, 6)), 2)

    first, repainted, delayed = digest(), digest(shade=200), digest(delay=1)
    assert first == repainted and first[0] != delayed[0]
    assert (first[1], delayed[1]) == (CLICK_AT - 44, CLICK_AT - 43)


def test_the_same_samples_at_another_rate_are_other_audio(folder, signal):
    digests = {decode.identify(str(write(folder / "a.wav", signal[:RATE], rate)))[1] for rate in (RATE, 44_100)}
    assert len(digests) == 2


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", None), ("a.flac", None), ("a.opus", "libopus")])
@pytest.mark.parametrize("junk", ["zeros", "noise"])
def test_damage_in_the_middle_shifts_no_later_time(folder, signal, name, codec, junk):
    path = write(folder / name, signal, RATE, codec=codec, bit_rate=128_000)
    data = bytearray(path.read_bytes())
    size = len(data) // 12
    data[len(data) // 3 : len(data) // 3 + size] = (
        bytes(size) if junk == "zeros" else np.random.default_rng(1).bytes(size)
    )
    path.write_bytes(data)
    source = decode.survey(str(path))
    assert burst_time(source, Segment(40, 50)) == pytest.approx(CLICK_AT, abs=0.25)
    whole = decode.read(source)[0][0]
    assert 40 + np.argmax(np.abs(whole[40 * RATE :]) > 0.3) / RATE == pytest.approx(CLICK_AT, abs=0.25)


@pytest.mark.parametrize("stated", [0, 96_000, 0xFFFFFFFF])
def test_a_wav_whose_header_was_never_finished_is_read_whole(folder, signal, stated):
    path = write(folder / "a.wav", signal, RATE)
    data = bytearray(path.read_bytes())
    data[4:8] = struct.pack("<I", 36)
    data[data.index(b"data") + 4 : data.index(b"data") + 8] = struct.pack("<I", stated)
    path.write_bytes(data)
    assert decode.read(Source(str(path)))[0].shape == (1, len(signal))
    assert burst_time(decode.survey(str(path)), Segment(46, 49)) == pytest.approx(CLICK_AT, abs=0.002)


def test_a_chunk_after_the_audio_is_not_heard(folder, signal):
    path = write(folder / "a.wav", signal[:RATE], RATE)
    path.write_bytes(path.read_bytes() + b"iXML" + struct.pack("<I", 400) + b"x" * 400)
    assert decode.read(Source(str(path)))[0].shape == (1, RATE)


@pytest.mark.parametrize(
    ("name", "codec", "channels"), [("a.wav", "pcm_u8", 2), ("a.wav", "pcm_s24le", 16), ("a.wv", "wavpack", 8)]
)
def test_depths_and_channel_counts(folder, name, codec, channels):
    samples = np.linspace(-0.5, 0.5, 4000) * np.linspace(0.2, 1, channels)[:, None]
    assert decode.read(Source(str(write(folder / name, samples, codec=codec))))[0] == pytest.approx(samples, abs=0.01)


def test_a_big_endian_extensible_wav(folder):
    samples = np.array([[1000, -2000, 3000], [-4000, 5000, 6000]])
    layout = struct.pack(">HHIIHHHHIH14x", 0xFFFE, 2, 8000, 32_000, 4, 16, 22, 16, 3, 1)
    chunks = (
        b"WAVEfmt "
        + struct.pack(">I", 40)
        + layout
        + b"data"
        + struct.pack(">I", 12)
        + samples.T.astype(">i2").tobytes()
    )
    (folder / "a.wav").write_bytes(b"RIFX" + struct.pack(">I", len(chunks)) + chunks)
    assert np.array_equal(decode.read(Source(str(folder / "a.wav")))[0] * 2**15, samples)


def test_streams_of_different_rates_joined_end_to_end_keep_their_length(folder, signal):
    first = write(folder / "a.mp3", signal[: 2 * RATE], RATE).read_bytes()
    second = write(folder / "b.mp3", [signal[:64_000]] * 2, 32_000).read_bytes()
    (folder / "joined.mp3").write_bytes(first + second)
    samples, rate = decode.read(Source(str(folder / "joined.mp3")))
    assert samples.shape[1] / rate == pytest.approx(4, abs=0.2)


def test_opposite_phase_survives_the_downmix():
    tone = np.sin(np.arange(8000) * 0.1).astype(np.float32)
    assert decode.downmix(np.array([tone, -tone])) == pytest.approx(tone)


def test_a_playlist_is_not_followed(folder, signal):
    write(folder / "secret.wav", signal[:RATE], RATE)
    (folder / "list.wav").write_text("ffconcat version 1.0\nfile secret.wav\n")
    with pytest.raises(AudioError):
        decode.survey(str(folder / "list.wav"))


def test_rates_past_the_limit_are_refused(folder):
    with pytest.raises(AudioError, match="limits"):
        decode.survey(str(write(folder / "a.wav", np.zeros(100), 2_000_000)))


@pytest.mark.parametrize(("rate", "hertz"), [(8000, 1000), (44_100, 1000), (192_000, 40_317)])
def test_the_wavelet_image_puts_a_tone_in_its_band_at_its_level(rate, hertz):
    image = wavelet_image(np.sin(2 * np.pi * hertz * np.arange(rate) / rate).astype(np.float32), rate, 0.04)
    assert image.shape == (25, len(band_centres(rate)))
    assert band_centres(rate)[image[12].argmax()] == pytest.approx(hertz, rel=0.01)
    assert image[12].max() == pytest.approx(-3, abs=0.5)
