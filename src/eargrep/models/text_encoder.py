"""Sentence embeddings from a BERT-style model, such as MiniLM."""

import json
import shutil
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from eargrep.errors import ModelError
from eargrep.models import hub
from eargrep.models.runtime import Network
from eargrep.vectors import unit

DEFAULT_TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_MAX_TOKENS = 128


class TextEncoder:
    """
    >>> text_encoder().embed("a dog barks").shape
    (384,)
    """

    def __init__(self, model: str) -> None:
        from tokenizers import Tokenizer

        folder = hub.converted(model, "text1", lambda target: _convert(model, target))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        # The token table stays outside the graph, where only the rows in use are ever read.
        self._tokens = np.load(folder / "tokens.npy", mmap_mode="r")
        self._network = Network(folder / "encoder.onnx")
        self.embed = lru_cache(4096)(self._embed)
        self.size: int = self._tokens.shape[1]

    def _embed(self, text: str) -> np.ndarray:
        ids = self._tokenizer.encode(text[: _MAX_TOKENS * 16].encode(errors="replace").decode()).ids
        states = self._network(tokens=self._tokens[ids][None].astype(np.float32))[0][0]
        return unit(states.mean(axis=0))

    def has_word(self, word: str) -> bool:
        """Whether the word is common enough to be a token of its own."""
        return self._tokenizer.token_to_id(word) is not None

    def embed_all(self, texts: Iterable[str]) -> np.ndarray:
        return np.array([self.embed(text) for text in texts], np.float32).reshape(-1, self.size)


@cache
def _load(model: str) -> TextEncoder:
    return TextEncoder(model)


def text_encoder(model: str = DEFAULT_TEXT_MODEL) -> TextEncoder:
    return _load(model)


def _convert(model: str, folder: Path) -> None:
    from safetensors.numpy import load_file

    from eargrep.models.graph import Graph

    config = json.loads(hub.fetch(model, "config.json").read_bytes())
    if config.get("model_type") != "bert":
        raise ModelError(f"{model} is a {config.get('model_type')} model; a text model must be a BERT, such as MiniLM")
    weights = load_file(hub.fetch(model, "model.safetensors"))
    graph = Graph({name.removeprefix("bert."): value for name, value in weights.items()})
    epsilon = config["layer_norm_eps"]

    positions = graph.weight("embeddings.position_embeddings.weight")[:_MAX_TOKENS]
    x = graph.add_positions("tokens", positions + graph.weight("embeddings.token_type_embeddings.weight")[0])
    x = graph.norm(x, "embeddings.LayerNorm", epsilon)
    for index in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        query, key, value = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
        attended = graph.attention(x, query, key, value, config["num_attention_heads"])
        x = graph.node("Add", x, graph.linear(attended, f"{layer}.attention.output.dense"))
        x = graph.norm(x, f"{layer}.attention.output.LayerNorm", epsilon)
        widened = graph.gelu(graph.linear(x, f"{layer}.intermediate.dense"))
        x = graph.node("Add", x, graph.linear(widened, f"{layer}.output.dense"))
        x = graph.norm(x, f"{layer}.output.LayerNorm", epsilon)

    graph.save(folder / "encoder.onnx", {"tokens": [1, "length", config["hidden_size"]]}, {"states": x})
    np.save(folder / "tokens.npy", graph.weight("embeddings.word_embeddings.weight").astype(np.float16))
    shutil.copyfile(hub.fetch(model, "tokenizer.json"), folder / "tokenizer.json")
