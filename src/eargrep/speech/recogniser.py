"""From stretches of audio to the words said in them, and nothing where none are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from eargrep.models.trunk import mel_power
from eargrep.speech.alignment import bursts, split_words, token_frames, trimmed, word_steps
from eargrep.speech.belief import believed, may_be_speech
from eargrep.speech.decoder import Decoder, Draft
from eargrep.speech.encoder import Encoder
from eargrep.speech.model import DETECT, Shape, prepare
from eargrep.speech.plan import Stretch
from eargrep.text.passage import Word
from eargrep.timeline import Grid, Segment

_STEPS = Grid(0.01)
_KEPT_PAUSE_STEPS = 29
_FEWEST_STEPS = 10
_BATCH_BYTES = 150e6
_SURE_LANGUAGE = 0.8
_ENGLISH_HEAD_START = 30  # In steps of certainty.
_MISSED_STEPS = 150
_MISSED_BURST_STEPS = 8
_LONGEST_LONE_WORD = 100
_DOUBTFUL = 0.6
_ROUNDS = 4


@dataclass
class Window:
    """A stretch's spectrogram without its pauses, and the words found in it."""

    stretch: Stretch
    power: np.ndarray
    times: np.ndarray
    """When each step of `power` is in the recording, so that leaving steps out shifts nothing."""
    voiced: np.ndarray
    """By step: 0 in a pause, 1 where a word may be, 2 where it is as loud as the talk."""
    language: str
    group: int
    """Windows of one group are neighbours, and settle each other's doubts about the language."""
    hurried: bool
    """Whether a little accuracy is given for speed."""
    words: list[Word] = field(default_factory=list)

    def span(self, first: int, stop: int) -> Segment:
        return Segment(float(self.times[first]), float(self.times[stop - 1]) + _STEPS.step)


class Recogniser:
    def __init__(self, model: str) -> None:
        folder = prepare(model)
        self._shape = shape = Shape.of(folder)
        self._encoder, self._decoder = Encoder(folder, shape), Decoder(folder, shape)
        # Keys and values, in float32, for the frames and tokens of a long window.
        self._batch = max(1, min(16, int(_BATCH_BYTES / (shape.layers * shape.width * 8 * 600))))

    def window(self, mono: np.ndarray, stretch: Stretch, language: str, group: int, *, hurried: bool) -> Window:
        """`mono` is what the stretch hears, at 16 kHz."""
        power = mel_power(np.pad(mono, (0, max(0, 400 - len(mono)))), self._shape.bands)
        decibels = 10 * np.log10(power.sum(axis=1) + 1e-20)
        floor, talk = np.percentile(decibels, [5, 95])
        # A pause is close to the noise floor too, so that a quiet voice beside a loud one is kept.
        loud = decibels > min(floor + 10, talk - 25) if talk - floor < 65 else decibels > talk - 55
        reach = _KEPT_PAUSE_STEPS // 2
        kept = np.flatnonzero(np.convolve(loud, np.ones(_KEPT_PAUSE_STEPS))[reach:-reach])
        peaks = np.lib.stride_tricks.sliding_window_view(np.pad(decibels, 60, "edge"), 121).max(axis=1)
        voiced = (loud & (decibels > peaks - 27)) * (1 + (decibels > talk - 15))
        times = stretch.heard.start + kept * _STEPS.step
        return Window(stretch, power[kept], times, voiced[kept], language, group, hurried)

    def recognise(self, windows: Sequence[Window]) -> None:
        """Fill in each window's words. They depend on its group, but on no other window given with it."""
        waiting = list(windows)
        for _round in range(_ROUNDS):
            missed: list[Window] = []
            for batch in self._batches([window for window in waiting if len(window.power) >= _FEWEST_STEPS]):
                missed += self._recognise(batch)
            waiting = missed
        for window in windows:
            own = window.stretch.own
            window.words[:] = sorted(
                (word for word in window.words if own.start <= (word.start + word.end) / 2 < own.end),
                key=lambda word: word.start,
            )

    def _batches(self, windows: list[Window]) -> list[list[Window]]:
        """Each group is divided in the same way whatever comes with it."""
        batches: list[list[Window]] = []
        for group in dict.fromkeys(window.group for window in windows):
            members = [window for window in windows if window.group == group]
            for first in range(0, len(members), self._batch):
                piece = members[first : first + self._batch]
                if first or not batches or len(batches[-1]) + len(piece) > self._batch:
                    batches.append([])
                batches[-1] += piece
        return batches

    def _recognise(self, windows: list[Window]) -> list[Window]:
        """Gives the pieces that the decoder passed over although the gate hears speech there."""
        encodings = [self._encoder(window.power, merge=window.hurried) for window in windows]
        drafts = self._decoder.begin(encodings)
        spoken = [
            index for index, window in enumerate(windows) if may_be_speech(window.stretch, drafts[index].no_speech)
        ]
        languages = self._languages([windows[index] for index in spoken], [drafts[index] for index in spoken])
        self._decoder.finish([drafts[index] for index in spoken], languages)

        missed: list[Window] = []
        for index, language in zip(spoken, languages, strict=True):
            window, draft = windows[index], drafts[index]
            window.language = language
            placed = self._read(window, draft, encodings[index].edges)
            if found := believed(list(placed), window.stretch, draft.no_speech, draft.chances):
                kept = [
                    (word, own) for word, own in placed.items() if word in found and not _is_echo(window, word, own)
                ]
                window.words += [word for word, _own in kept]
                missed += _passed_over(window, [own for _word, own in kept])
        return missed

    def _read(self, window: Window, draft: Draft, edges: np.ndarray) -> dict[Word, range]:
        """A draft's words, and the steps of each."""
        frames = token_frames(np.array(draft.attention))
        spelled = split_words(draft.tokens, self._decoder.tokenizer.decode)
        weights = [np.repeat(frames[tokens].sum(axis=0), np.diff(edges)) for _text, tokens in spelled]
        steps = word_steps(weights, window.voiced > 0)
        placed = {}
        for (text, tokens), own in zip(spelled, steps, strict=True):
            core = trimmed(own, window.power)
            span = window.span(core.start, core.stop)
            placed[Word(text, span.start, span.end, min(draft.chances[tokens.start : tokens.stop]))] = own
        return placed

    def _languages(self, windows: list[Window], drafts: list[Draft]) -> list[str]:
        codes = list(self._shape.languages) or ["en"]
        # A word or two says little about its language, and English is the likeliest.
        prior = np.array([code == "en" for code in codes]) * _ENGLISH_HEAD_START
        votes: dict[int, np.ndarray] = {}
        for window, draft in zip(windows, drafts, strict=True):
            votes[window.group] = votes.get(window.group, prior) + draft.languages * len(window.power)
        chosen = []
        for window, draft in zip(windows, drafts, strict=True):
            chances = draft.languages if draft.languages.max() >= _SURE_LANGUAGE else votes[window.group]
            chosen.append(codes[int(chances.argmax())] if window.language == DETECT else window.language)
        return chosen


def _is_echo(window: Window, word: Word, steps: range) -> bool:
    """Among lone words, a doubtful one is often a copy of the one before. It is heard better by itself."""
    if word.confidence >= _DOUBTFUL:
        return False
    runs = bursts(window.voiced > 0)
    return len(runs) > 2 and steps in runs and np.sum(window.voiced[steps] == 2) >= _MISSED_BURST_STEPS


def _passed_over(window: Window, steps: list[range]) -> Iterator[Window]:
    """Talk between the words, if it is long or stands alone, as windows that share this one's list of words."""
    loud = [run for run in bursts(window.voiced > 0) if np.sum(window.voiced[run] == 2) >= _MISSED_BURST_STEPS]
    for before, after in pairwise([range(0), *steps, range(len(window.power), 0)]):
        first, stop = before.stop, after.start
        alone = [run for run in loud if first <= run.start and run.stop <= stop]
        if stop - first >= _MISSED_STEPS and (not alone or max(map(len, alone)) > _LONGEST_LONE_WORD):
            pieces = [slice(first, stop)]
        else:
            margin = _KEPT_PAUSE_STEPS // 2
            pieces = [slice(max(first, run.start - margin), min(stop, run.stop + margin)) for run in alone]
        for piece in pieces:
            if np.median(window.stretch.chances_during(window.span(piece.start, piece.stop))) >= 0.5:
                yield replace(window, power=window.power[piece], times=window.times[piece], voiced=window.voiced[piece])


@lru_cache(1)
def recogniser(model: str) -> Recogniser:
    return Recogniser(model)
