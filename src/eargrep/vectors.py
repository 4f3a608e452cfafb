"""Small operations on vectors that many parts share."""

import numkong
import numpy as np

Columns = dict[str, np.ndarray]


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to length one; zero rows stay zero."""
    floats = vectors.astype(np.float32, copy=False)
    return np.asarray(floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-12))


def pack(vectors: np.ndarray) -> np.ndarray:
    """Directions as int8, each row using the whole range. `unit` turns them back."""
    peak = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True, initial=0), 1e-12)
    return np.asarray(np.round(vectors * (127 / peak)), np.int8)


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """The indices of the `count` highest scores, highest first."""
    chosen = np.arange(len(scores))
    if len(scores) > count:
        chosen = np.sort(np.argpartition(scores, -count)[-count:])
    return np.asarray(chosen[np.argsort(-scores[chosen], kind="stable")])


def vector_columns(packed: np.ndarray) -> Columns:
    """int8 rows, with the scales that make them unit vectors."""
    lengths = np.sqrt(np.einsum("ij,ij->i", packed, packed, dtype=np.int32), dtype=np.float32)
    return {"vector": packed, "scale": 1 / np.maximum(lengths, 1)}


def cosines(columns: Columns, direction: np.ndarray) -> np.ndarray:
    """The cosine of every row's vector with `direction`: an exact scan in int8."""
    if not len(columns["scale"]):
        return np.zeros(0, np.float32)
    packed = pack(direction)
    products = np.asarray(numkong.dot(columns["vector"], packed), np.float32).reshape(-1)
    products *= columns["scale"]
    return np.asarray(products / max(float(np.linalg.norm(packed.astype(np.float32))), 1))
