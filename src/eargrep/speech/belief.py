"""Tells words that were said from those that Whisper makes up when it hears none."""

import math
from collections.abc import Sequence

from eargrep.speech.plan import Stretch
from eargrep.text.passage import Word, text_of
from eargrep.text.words import words
from eargrep.timeline import Segment

# The sign-offs of the videos that it was trained on, which it offers for any noise.
_STOCK_PHRASES = (
    "you", "thank you", "thank you for watching", "thanks for watching", "bye", "bye bye", "please subscribe",
    "продолжение следует", "подписывайтесь на канал", "спасибо за просмотр", "ご視聴ありがとうございました",
    "감사합니다", "다음 영상에서 만나요", "谢谢观看", "altyazı m k",
    "sous titres réalisés par la communauté d'amara org",
)  # fmt: skip
_STOCK = frozenset(tuple(words(phrase)) for phrase in _STOCK_PHRASES)
_SURE_WORD = 0.6
_MOST_SURE_WORDS = 15


def may_be_speech(stretch: Stretch, no_speech: float) -> bool:
    """False if the gate and the decoder's first step both say no, which spares the decoding."""
    return _odds(stretch.chances, no_speech) > -4


def believed(found: list[Word], stretch: Stretch, no_speech: float, chances: Sequence[float]) -> list[Word]:
    """The words to keep of one decoding, whose tokens had these `chances`."""
    if not found:
        return []
    odds = _odds(stretch.chances_during(Segment(found[0].start, found[-1].end)), no_speech)
    odds += 2.5 * sum(map(math.log, chances)) / len(chances)
    # Many different words, each of them sure, outweigh a gate that heard nothing.
    odds += 0.4 * min(len({word.text for word in found if word.confidence >= _SURE_WORD}), _MOST_SURE_WORDS)
    if odds < (4 if tuple(words(text_of(found))) in _STOCK else 0):
        return []
    return [
        word
        for word in found
        if word.confidence >= _SURE_WORD / 2 or max(stretch.chances_during(Segment(word.start, word.end))) > 0.02
    ]


def _odds(gate: Sequence[float], no_speech: float) -> float:
    """Roughly the log odds of speech, before any word is read."""
    chance = min(max(*gate, 0.02), 0.9997)
    return math.log(chance / (1 - chance)) - 3 * no_speech
