"""Trains the head: from stored summaries to the space that labels and examples are compared in."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.linalg
import torch
from torch.nn import functional

from eargrep.layer.phrases import PHRASES
from eargrep.layer.vocabulary import vocabulary
from eargrep.models.reduction import WEIGHTS, Reduction
from eargrep.sound.builtin import fingerprint, pool
from eargrep.vectors import unit

from .examples import Example

KIND_WIDTH = 160
DETAIL_WIDTH = 96
MEMBER_WIDTH = 640
BATCH = 256
LOGIT_SCALE = 16.0
KIND_SHARE = 0.55


@dataclass(frozen=True)
class Table:
    """The examples as arrays."""

    pooled: np.ndarray
    targets: np.ndarray
    clips: np.ndarray
    is_scene: np.ndarray

    @classmethod
    def of(cls, examples: list[Example]) -> "Table":
        reduction, position = Reduction(WEIGHTS / "reduction.npz"), vocabulary().position
        cells = reduction.cells(np.concatenate([example.cells for example in examples]).astype(np.float32))
        pieces = np.split(cells, np.cumsum([len(example.cells) for example in examples])[:-1])
        targets = np.zeros((len(examples), len(position)), np.float32)
        for row, example in zip(targets, examples, strict=True):
            row[[position[label] for label in example.recipe.labels]] = 0.5
            row[position[example.recipe.labels[0]]] = 1
        return cls(
            np.array([pool(piece, example.weights) for piece, example in zip(pieces, examples, strict=True)]),
            targets / targets.sum(axis=1, keepdims=True),
            np.array([example.recipe.clip for example in examples]),
            np.array([example.recipe.take != "plain" for example in examples]),
        )


def fit(table: Table, path: Path, seed: int, members: int = 3, steps: int = 1800) -> None:
    with np.load(WEIGHTS / "reduction.npz") as arrays:
        deviations = arrays["cell_deviations"]
    # Stored cells are whitened; here the strong axes get some of their weight back.
    scale = deviations**0.75 / np.sqrt(np.mean(deviations**1.5)) / table.pooled.std()
    arrays = _classifier(table, scale.astype(np.float32), seed, members, steps) | _detail(table, deviations)
    arrays["net_balance"] = np.sqrt([KIND_SHARE, 1 - KIND_SHARE]).astype(np.float32)
    kind_only = arrays["label_matrix"] / arrays["net_balance"][0]
    arrays["label_matrix"] = np.pad(kind_only, ((0, 0), (0, DETAIL_WIDTH))).astype(np.float16)
    np.savez(path, identity=fingerprint(arrays), **arrays)


def _classifier(table: Table, scale: np.ndarray, seed: int, members: int, steps: int) -> dict[str, np.ndarray]:
    """Several small networks that share one set of label vectors, so that they merge into one wide network.

    A label's vector is mostly a function of its wording, which places labels that have few clips or none.
    """
    torch.manual_seed(seed)
    with np.load(PHRASES) as arrays:
        wording = unit(arrays["means"])
    wording = torch.tensor(unit(wording - wording.mean(axis=0)))
    kin = torch.softmax(12 * wording @ wording.T - 1e4 * torch.eye(len(wording)), dim=1)
    targets = torch.tensor(table.targets)
    targets = 0.85 * targets + 0.15 * targets @ kin
    chances = torch.tensor(_chances(table))
    prior = (chances @ targets).clamp(min=1e-5).log()
    inputs = torch.tensor(table.pooled * scale)

    nets = [
        torch.nn.ModuleList([torch.nn.Linear(len(scale), MEMBER_WIDTH), torch.nn.Linear(MEMBER_WIDTH, KIND_WIDTH)])
        for _ in range(members)
    ]
    from_wording = torch.nn.Parameter(torch.randn(wording.shape[1], KIND_WIDTH) / KIND_WIDTH**0.5)
    own = torch.nn.Parameter(torch.zeros(len(wording), KIND_WIDTH))
    parameters = [from_wording, own, *(parameter for net in nets for parameter in net.parameters())]
    optimiser = torch.optim.AdamW(parameters, 3e-3, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.1)
    # Drawing fresh random numbers would take longer than the training: rows of these are reused.
    noise = 0.3 * torch.randn(4096, len(scale)) * torch.tensor(scale * table.pooled.std())
    input_masks = functional.dropout(torch.ones(4096, len(scale)), 0.15)
    hidden_masks = functional.dropout(torch.ones(4096, MEMBER_WIDTH), 0.3)

    def some(rows: torch.Tensor) -> torch.Tensor:
        first = int(torch.randint(len(rows) - BATCH, ()))
        return rows[first : first + BATCH]

    def label_vectors() -> torch.Tensor:
        return functional.normalize(wording @ from_wording + 0.3 * own, dim=1) * LOGIT_SCALE

    for _step in range(steps):
        labels, loss = label_vectors(), torch.zeros(())
        for first, second in nets:
            batch = torch.multinomial(chances, BATCH, replacement=True)
            hidden = first((inputs[batch] + some(noise)) * some(input_masks)).relu() * some(hidden_masks)
            kinds = functional.normalize(second(hidden), dim=1)
            # With the prior taken out, a label isn't likelier just for having many clips. Centred
            # vectors give unrelated sounds a cosine near zero.
            loss = (
                loss
                + functional.cross_entropy(kinds @ labels.T + prior, targets[batch])
                + 2 * kinds.mean(0).square().sum()
            )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    with torch.no_grad():
        hidden = torch.cat([first.weight for first, _ in nets]).T.numpy() * scale[:, None]
        peaks = np.abs(hidden).max(axis=1, keepdims=True) / 127
        return {
            "net_hidden": np.round(hidden / peaks).astype(np.int8),
            "net_input_scale": peaks[:, 0],
            "net_hidden_bias": torch.cat([first.bias for first, _ in nets]).numpy(),
            "net_kind": torch.cat([second.weight for _, second in nets], dim=1).T.numpy().astype(np.float16),
            "net_kind_bias": torch.stack([second.bias for _, second in nets]).sum(0).numpy(),
            "label_matrix": label_vectors().numpy(),
            "label_bias": 0.5 * (prior - prior.mean()).numpy(),
        }


def _chances(table: Table) -> np.ndarray:
    """How often each example is drawn: a clip's many scenes and a label's many clips each count for less."""
    takes = Counter(table.clips.tolist())
    chances = np.array([takes[clip] ** -0.5 for clip in table.clips.tolist()])
    main = table.targets.argmax(axis=1)
    chances /= np.bincount(main, chances)[main] ** 0.6
    return np.asarray(chances / chances.sum(), np.float32)


def _detail(table: Table, deviations: np.ndarray) -> dict[str, np.ndarray]:
    """The axes along which recordings differ most, relative to how one recording differs between rooms."""
    values = table.pooled[table.is_scene] * deviations
    _, clip, takes = np.unique(table.clips[table.is_scene], return_inverse=True, return_counts=True)
    means = np.zeros((len(takes), values.shape[1]), np.float32)
    np.add.at(means, clip, values / takes[clip, None])
    within = np.cov((values - means[clip]).T)
    within += 0.1 * np.trace(within) / len(within) * np.eye(len(within))
    axes = scipy.linalg.eigh(np.cov(values.T), within)[1][:, : -DETAIL_WIDTH - 1 : -1]
    axes /= np.abs(axes * deviations[:, None]).max()
    return {
        "net_detail": (axes * deviations[:, None]).astype(np.float16),
        "net_detail_bias": (-values.mean(axis=0) @ axes).astype(np.float32),
    }
