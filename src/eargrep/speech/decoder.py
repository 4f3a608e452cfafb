"""Whisper's decoder, greedy, on several windows at once. Its attention gives word times at no extra cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from eargrep.errors import ModelError
from eargrep.models.runtime import Network
from eargrep.speech.encoder import Encoding
from eargrep.speech.model import Shape
from eargrep.vectors import softmax

_TOKENS_PER_STEP = 0.25  # Some scripts take several tokens a letter.
_LOOP_TOKENS = 3
_SAME_PLACE = 0.7


@dataclass
class Draft:
    """One window's decoding, as far as it has come."""

    memory: list[tuple[np.ndarray, np.ndarray]]
    """Each layer's keys and values of the audio."""
    past: np.ndarray
    """[layers, keys or values, heads, tokens, size], of the tokens fed so far."""
    frames: int
    fed: int = 0
    no_speech: float = 0.0
    languages: np.ndarray = field(default_factory=lambda: np.ones(1))
    """The chance of each of the model's languages."""
    tokens: list[int] = field(default_factory=list)
    chances: list[float] = field(default_factory=list)
    attention: list[np.ndarray] = field(default_factory=list)
    """Over the frames: a row for each token as it was chosen, and one for whatever ended the text."""


class Decoder:
    def __init__(self, folder: Path, shape: Shape) -> None:
        self._shape = shape
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._memory, self._before, self._between, self._after = (
            [Network(folder / f"{name}{layer}.onnx") for layer in range(shape.layers)]
            for name in ("memory", "before", "between", "after")
        )
        self._logits = Network(folder / "logits.onnx")
        self._token_table = folder / "tokens.npy"
        self._positions = np.load(folder / "token_positions.npy")
        self._silence = np.load(folder / "silence.npy")
        self._aligning = [[head for at, head in shape.alignment_heads if at == layer] for layer in range(shape.layers)]
        names = ("endoftext", "startoftranscript", "transcribe", "notimestamps")
        special = [self.tokenizer.token_to_id(f"<|{name}|>") for name in names]
        if None in special:
            raise ModelError(f"the tokenizer in {folder} isn't Whisper's")
        self._end, self._start, self._transcribe, self._no_times = (token or 0 for token in special)
        self._no_speech = self._no_times - 1  # Its name differs between models; its place doesn't.
        self._suppressed = [token for token in shape.suppressed if token < self._end]

    def begin(self, encodings: Sequence[Encoding]) -> list[Draft]:
        """Take the first step, which tells the language and whether there is speech."""
        # Mapped anew for each batch, or the pages of every word ever said would stay in memory.
        self._tokens = np.load(self._token_table, mmap_mode="r")
        drafts = [self._draft(encoding) for encoding in encodings]
        states, _ = self._feed(drafts, [self._start] * len(drafts))
        for draft, logits in zip(drafts, self._logits(x=states)[0], strict=True):
            draft.no_speech = float(softmax(logits)[self._no_speech])
            if self._shape.languages:
                draft.languages = softmax(logits[list(self._shape.languages.values())])
        return drafts

    def finish(self, drafts: list[Draft], languages: Sequence[str]) -> None:
        if drafts and self._shape.languages:
            self._feed(drafts, [self._shape.languages[language] for language in languages])
            self._feed(drafts, [self._transcribe] * len(drafts))
        while drafts:
            states, attention = self._feed(drafts, [(draft.tokens or [self._no_times])[-1] for draft in drafts])
            logits = self._logits(x=states)[0][:, : self._end + 1]
            logits[:, self._suppressed] = -np.inf
            drafts = [
                draft for draft, *step in zip(drafts, logits, attention, strict=True) if self._choose(draft, *step)
            ]

    def _draft(self, encoding: Encoding) -> Draft:
        shape = self._shape
        states = np.concatenate([encoding.states, self._silence])
        memory = []
        for network in self._memory:
            keys, values = network(x=states)[0].reshape(len(states), 2, shape.heads, -1).transpose(1, 2, 0, 3)
            memory.append((np.ascontiguousarray(keys), np.ascontiguousarray(values)))
        most = min(len(self._positions), 16 + round(encoding.edges[-1] * _TOKENS_PER_STEP))
        past = np.empty((shape.layers, 2, shape.heads, most, shape.width // shape.heads), np.float32)
        return Draft(memory, past, len(encoding.edges) - 1)

    def _feed(self, drafts: list[Draft], tokens: list[int]) -> tuple[np.ndarray, list[np.ndarray]]:
        """One token for each draft through every layer. Gives the states, and where each draft listened."""
        x = self._tokens[tokens] + self._positions[[draft.fed for draft in drafts]]
        attended = np.empty_like(x)
        listened = [np.zeros(draft.frames, np.float32) for draft in drafts]
        heads = self._shape.heads
        for layer, aligning in enumerate(self._aligning):
            projected = self._before[layer](x=x)[0].reshape(len(x), 3, heads, -1)
            for row, draft in enumerate(drafts):
                draft.past[layer, :, :, draft.fed] = projected[row, 1:]
                attended[row], _ = _attend(projected[row, 0], *draft.past[layer, :, :, : draft.fed + 1])
            x, queries = self._between[layer](x=x, attended=attended)
            for row, draft in enumerate(drafts):
                attended[row], weights = _attend(queries[row].reshape(heads, -1), *draft.memory[layer])
                if aligning:
                    listened[row] += weights[aligning, : draft.frames].sum(axis=0)
            x = self._after[layer](x=x, attended=attended)[0]
        for draft in drafts:
            draft.fed += 1
        return x, [weights / len(self._shape.alignment_heads) for weights in listened]

    def _choose(self, draft: Draft, logits: np.ndarray, attention: np.ndarray) -> bool:
        """Add the likeliest token, and tell whether the text goes on."""
        if not draft.tokens:  # Whether anything is said is decided later, from what it would be.
            logits[self._end] = -np.inf
        token = int(logits.argmax())
        draft.attention.append(attention)
        if token == self._end:
            return False
        draft.tokens.append(token)
        draft.chances.append(float(1 / np.exp(logits - logits[token]).sum()))
        repeated = looping_tokens(draft.tokens, draft.attention, self._opens_word(token))
        if not repeated and draft.fed < draft.past.shape[3]:
            return True
        kept = len(draft.tokens) - max(repeated, 1)
        del draft.tokens[kept:], draft.chances[kept:], draft.attention[kept + 1 :]
        return False

    def _opens_word(self, token: int) -> bool:
        text: str = self.tokenizer.decode([token])
        return text[:1] == " " and text[1:].isalnum()


def looping_tokens(tokens: list[int], attention: list[np.ndarray], opens_word: bool) -> int:
    """How many tokens at the end repeat earlier ones while listening to the same audio again.

    People repeat themselves too, but then the attention has moved on.
    """
    count = len(tokens)
    repeats = [(_LOOP_TOKENS, end) for end in range(_LOOP_TOKENS, count - _LOOP_TOKENS + 1)]
    repeats += [(1, end) for end in range(max(1, count - 2), count) if opens_word]
    for size, end in repeats:
        if tokens[end - size : end] == tokens[-size:]:
            rows = np.array(attention)
            if count > 4 * _LOOP_TOKENS:  # A frame that most tokens attend to says nothing of where they are.
                rows[:, np.median(rows, axis=0) > 0.05] = 0
            now, then = rows[-size:].sum(axis=0), rows[end - size : end].sum(axis=0)
            if np.minimum(now, then).sum() >= _SAME_PLACE * min(now.sum(), then.sum()):
                return size
    return 0


def _attend(query: np.ndarray, keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`query` is [heads, size], the others [heads, length, size]. Gives the result and its weights."""
    weights = softmax((keys @ (query * query.shape[1] ** -0.5)[:, :, None])[:, :, 0])
    return (weights[:, None] @ values).reshape(-1), weights
