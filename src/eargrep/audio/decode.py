"""Streaming decode of any span of any file, on one timeline however it is reached."""

import bisect
import hashlib
import itertools
import math
import os
from collections.abc import Iterator
from dataclasses import replace
from types import TracebackType
from typing import Any, Self

import av
import numpy as np
import soxr
from av.stream import Discard

from eargrep.audio.container import open_container
from eargrep.audio.source import Source
from eargrep.errors import AudioError
from eargrep.timeline import ALL_TIME, Segment

MAX_CHANNELS = 128
MIN_RATE, MAX_RATE = 1_000, 1_536_000

# These formats are bare runs of packets: time is found by counting them, and a seek needs a table.
_COUNTED_FORMATS = frozenset({"mp3", "aac", "ac3", "eac3"})
_TAG_MARKS = (b"ID3", b"TAG", b"APE")
_SEEK_POINT_EVERY = 10.0
_WARM_UP = 0.5  # Lossy decoders need some audio before their output is right.
_CLOCK_SLACK = 0.02  # Containers round their timestamps: a smaller jump is no gap.
_LONGEST_GAP = 3600.0  # A longer jump is a broken timestamp.
_BLOCK_VALUES = 1 << 18
_FULL_SCALE = {"u8": 2.0**7, "s16": 2.0**15, "s32": 2.0**31, "s64": 2.0**63, "flt": 1.0, "dbl": 1.0}


def survey(path: str) -> Source:
    """Check that a file holds audio, and find what it takes to seek in it."""
    with Decoder(Source(path)) as decoder:
        return decoder.survey()


def identify(path: str) -> tuple[Source, bytes]:
    """`survey`, and a digest that tells this audio from any other. It reads the whole file."""
    with Decoder(Source(path)) as decoder:
        return decoder.identify()


def read(source: Source, span: Segment = ALL_TIME) -> tuple[np.ndarray, int]:
    """A span's samples as float32 [channels, samples], and their rate."""
    with Decoder(source) as decoder:
        blocks = [np.zeros((decoder.channels, 0), np.float32), *decoder.blocks(span)]
        return np.concatenate(blocks, axis=1), decoder.rate


def downmix(samples: np.ndarray) -> np.ndarray:
    """Mono from [channels, samples]. Channels opposed to the loudest are flipped, so none cancels."""
    if len(samples) == 1:
        return np.asarray(samples[0])
    power = np.einsum("ij,ij->i", samples, samples)
    loudest = int(power.argmax())
    opposed = samples @ samples[loudest] < -0.5 * np.sqrt(power) * np.sqrt(power[loudest])
    return np.asarray((np.where(opposed, -1, 1) / len(samples)).astype(np.float32) @ samples)


def resample(mono: np.ndarray, rate: int, new_rate: int) -> np.ndarray:
    return mono if rate == new_rate else np.asarray(soxr.resample(mono, rate, new_rate))


class Decoder:
    """An open file. Damaged or missing stretches come out as silence, so later times stay right."""

    def __init__(self, source: Source, dtype: type[np.floating] = np.float32) -> None:
        self.source = source
        self._dtype = dtype
        self._container = open_container(source.path)
        try:
            self._stream = self._choose_stream()
        except AudioError:
            self._container.close()
            raise
        codec = self.codec = self._stream.codec_context
        self.rate: int = codec.sample_rate
        self.channels: int = codec.channels
        self._tick = float(self._stream.time_base or 1 / self.rate)
        self._origin = (self._container.start_time or 0) / av.time_base
        self._counted = self._container.format.name in _COUNTED_FORMATS
        self._first_offset = 0  # Seek points count from the first packet, so that new tags don't move them.
        self._failure = "it holds no audio samples"

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._container.close()

    def _choose_stream(self) -> av.AudioStream:
        if not self._container.streams.audio:
            raise AudioError("it has no audio track")
        stream = self._container.streams.best("audio") or self._container.streams.audio[0]
        assert isinstance(stream, av.AudioStream)
        codec = stream.codec_context
        if codec is None:
            raise AudioError("its audio codec isn't supported")
        if not codec.sample_rate or not codec.channels:
            raise AudioError("it holds no decodable audio")
        if codec.channels > MAX_CHANNELS:
            raise AudioError(f"it has {codec.channels} channels; the limit is {MAX_CHANNELS}")
        if not MIN_RATE <= codec.sample_rate <= MAX_RATE:
            raise AudioError(f"its rate is {codec.sample_rate} Hz; the limits are {MIN_RATE} and {MAX_RATE}")
        codec.thread_count = 1  # Files are decoded side by side already.
        for other in self._container.streams:
            if other.index != stream.index:  # Many formats can then step over the pictures without reading them.
                other.discard = Discard.all
        return stream

    def survey(self) -> Source:
        return self._survey(self._demux())

    def identify(self) -> tuple[Source, bytes]:
        """New tags or pictures leave the digest the same."""
        codec = self.codec
        form = (codec.name, self.rate, codec.layout.name, codec.extradata, self._tick, self._origin)
        digest = hashlib.sha256(repr(form).encode())

        def hashed() -> Iterator["av.Packet[Any]"]:
            due = None
            for packet in self._demux():
                if packet.pts != due:  # Only then, as where a WAV is cut into packets depends on its size.
                    digest.update(repr(packet.pts).encode())
                digest.update(packet)
                due = None if packet.pts is None else packet.pts + (packet.duration or 0)
                yield packet

        source = self._survey(packets := hashed())
        for _packet in packets:  # Those that the survey didn't need.
            pass
        return source, digest.digest()[:16]

    def _survey(self, packets: Iterator["av.Packet[Any]"]) -> Source:
        duration = (self._container.duration or 0) / av.time_base
        points: list[tuple[int, int]] = []
        # Short files are quicker to read from their start than to keep a table for.
        if self._counted and os.path.getsize(self.source.path) > 1 << 19:
            due = _SEEK_POINT_EVERY
            for packet in self._counted_packets(packets, 0):
                if packet.pts is not None and packet.pos is not None:
                    duration = packet.pts * self._tick
                    if duration >= due:
                        points.append((packet.pts, packet.pos - self._first_offset))
                        due = duration + _SEEK_POINT_EVERY
        return replace(
            self.source, rate=self.rate, channels=self.channels, duration=duration, seek_points=tuple(points)
        )

    def chunks(self, span: Segment, seconds: float) -> Iterator[np.ndarray]:
        """The span as mono pieces of equal length; the last may be shorter."""
        size = round(seconds * self.rate)
        held: list[np.ndarray] = []
        count = 0
        for block in self.blocks(span):
            held.append(block)
            count += block.shape[1]
            if count >= size:
                joined = np.concatenate(held, axis=1)
                whole, count = divmod(count, size)
                for index in range(whole):
                    yield downmix(joined[:, index * size : (index + 1) * size])
                held = [joined[:, whole * size :]]
        if count:
            yield downmix(np.concatenate(held, axis=1))

    def blocks(self, span: Segment = ALL_TIME) -> Iterator[np.ndarray]:
        """The span as [channels, samples] blocks, without holes. Use it once per decoder."""
        cursor = round(span.start * self.rate)
        stop = round(span.end * self.rate) if math.isfinite(span.end) else 1 << 62
        block_length = _BLOCK_VALUES // self.channels
        decoded = False
        for position, samples in self._runs(span.start, stop):
            decoded = True
            while cursor < min(position, stop):
                length = min(block_length, min(position, stop) - cursor)
                yield np.zeros((self.channels, length), self._dtype)
                cursor += length
            if cursor < min(position + samples.shape[1], stop):
                samples = samples[:, cursor - position : stop - position]
                yield samples if np.isfinite(samples).all() else np.nan_to_num(samples, posinf=0, neginf=0)
                cursor += samples.shape[1]
        if not decoded and span.start == 0:
            raise AudioError(self._failure)

    def _runs(self, start: float, stop: int) -> Iterator[tuple[int, np.ndarray]]:
        """Consecutive frames joined, with the sample that they start at. A frame alone is too small to convert."""
        held = av.AudioFifo()
        first, end, drift = 0, None, 0.0
        block_length = _BLOCK_VALUES // self.channels
        for frame in self._frames(start):
            expected = end or 0.0
            position = expected if frame.pts is None else (frame.pts * self._tick - self._origin) * self.rate + drift
            jump = (position - expected) / self.rate
            if end is None:
                if start == 0 and not _CLOCK_SLACK < jump < _LONGEST_GAP:
                    drift, position = -position, 0
            elif not _CLOCK_SLACK < jump < _LONGEST_GAP:
                if abs(jump) >= 1:  # The clock was reset, as in streams joined end to end.
                    drift += expected - position
                position = expected
            frame.pts = None
            if position != end or held.samples >= block_length or not _append(held, frame):
                if joined := held.read():
                    yield first, self._samples(joined)
                first, held = round(position), av.AudioFifo()
                held.write(frame)
            end = position + frame.samples * self.rate / frame.sample_rate
            if end >= stop:
                break
        if joined := held.read():
            yield first, self._samples(joined)

    def _samples(self, frame: av.AudioFrame) -> np.ndarray:
        kind = frame.format
        channels = frame.layout.nb_channels
        if kind.is_planar and channels >= 8:
            # PyAV reads past the plane table of such frames.
            frame = av.AudioResampler(kind.packed).resample(frame)[0]
            kind = frame.format
        values = frame.to_ndarray()
        if not kind.is_planar:
            values = values.reshape(-1, channels).T
        scale = _FULL_SCALE[kind.name.removesuffix("p")]
        samples: np.ndarray = np.multiply(values, 1 / scale, dtype=self._dtype, order="C", casting="unsafe")
        if kind.bytes == 1:
            samples -= 1
        if channels != self.channels:
            samples = np.repeat(downmix(samples)[None], self.channels, axis=0)
        if frame.sample_rate != self.rate:
            samples = resample(np.ascontiguousarray(samples.T), frame.sample_rate, self.rate).T
        return samples

    def _frames(self, start: float) -> Iterator[av.AudioFrame]:
        codec = self._stream.codec_context
        for packet in itertools.chain(self._packets(start), [None]):
            try:
                yield from codec.decode(packet)
            except av.FFmpegError as error:
                self._failure = f"its audio can't be decoded ({error.strerror})"

    def _packets(self, start: float) -> Iterator["av.Packet[Any]"]:
        target = start - _WARM_UP + self._origin
        if self._counted:
            return self._counted_packets(self._demux(), target)
        if start > _WARM_UP:
            try:
                self._container.seek(int(target / self._tick), stream=self._stream)
            except av.FFmpegError:
                self._container.close()
                self._container = open_container(self.source.path)
                self._stream = self._choose_stream()
        return self._demux()

    def _counted_packets(self, packets: Iterator["av.Packet[Any]"], target: float) -> Iterator["av.Packet[Any]"]:
        points = self.source.seek_points
        clock = 0
        first = list(itertools.islice(packets, 1))
        self._first_offset = sum(packet.pos or 0 for packet in first)
        packets = itertools.chain(first, packets)
        if reached := bisect.bisect(points, (target / self._tick,)):
            clock, offset = points[reached - 1]
            self._container.seek(self._first_offset + offset, stream=self._stream, unsupported_byte_offset=True)
            packets = self._demux()
        largest_packet = 1024 * max(2, self.channels)
        ticks_per_byte = 8 / (self._stream.bit_rate or self._container.bit_rate or 128_000) / self._tick
        doubtful = 0
        for packet in packets:
            packet.pts = packet.dts = clock
            # Damage is swallowed into outsize packets, with scraps between: its bytes tell how long it lasted.
            if packet.size > largest_packet and not bytes(packet).startswith(_TAG_MARKS):
                doubtful = 4
            if doubtful:
                doubtful -= 1
                clock += round(packet.size * ticks_per_byte)
                continue
            clock += packet.duration or 0
            if clock * self._tick >= target:
                yield packet

    def _demux(self) -> Iterator["av.Packet[Any]"]:
        for _attempt in range(100):
            try:
                yield from (packet for packet in self._container.demux(self._stream) if packet.size)
                return
            except av.InvalidDataError:
                continue  # Most containers find their way again after damage.
            except (av.EOFError, av.error.PatchWelcomeError):
                return


def _append(held: av.AudioFifo, frame: av.AudioFrame) -> bool:
    """False if the stream has changed its rate, channels or sample format."""
    try:
        held.write(frame)
    except ValueError:
        return False
    return True
