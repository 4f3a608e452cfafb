"""Support vector machines with the squared hinge loss, fitted by Newton's method.

On its support vectors such a machine is a ridge regression, so one inverse gives the score that each
sample would have got had its group been left out. Teaching compares dozens of machines in a second this way.
"""

from dataclasses import dataclass

import numpy as np

KERNELS = ("linear", "polynomial", "RBF")
MATCHED = "matched filter"
"""Stands for the kernel of a key event that is a plain mean. It is linear."""
_FIRST_SUPPORT = 250
_MOST_STEPS = 4


def kernel(name: str, cosines: np.ndarray) -> np.ndarray:
    """A kernel of unit vectors. The added constant stands for the bias."""
    if name == "polynomial":
        half = (1 + cosines) / 2
        return np.asarray(half * half * half + 1)
    return np.asarray((np.exp(2 * (cosines - 1)) if name == "RBF" else cosines) + 1)


@dataclass(frozen=True)
class Fit:
    support: np.ndarray
    """Indices of the support vectors."""
    weights: np.ndarray
    held_out: np.ndarray
    """For every sample, its score from the machine fitted without its group."""


def fit(gram: np.ndarray, signs: np.ndarray, slack: np.ndarray, groups: np.ndarray) -> Fit:
    """`signs` are 1, -1, or 0 for samples that are only scored. `slack` is each sample's 1 / 2C."""
    from scipy.linalg import lapack

    positive, negative = np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)
    nearest = negative[np.argsort(-gram[positive].mean(axis=0)[negative])]
    wanted = np.union1d(positive, np.concatenate([nearest[:_FIRST_SUPPORT], nearest[::8]]))
    for _step in range(_MOST_STEPS):
        support, rows = wanted, gram[wanted]
        system = rows.take(support, axis=1)
        system.flat[:: len(support) + 1] += slack[support]
        factor, weights, _ = lapack.sposv(system.T, signs[support], overwrite_a=True)
        scores = weights @ rows
        wanted = np.flatnonzero((signs != 0) & (signs * scores < 1))
        if len(np.setxor1d(wanted, support)) <= len(support) // 10:
            break
    inverse = np.triu(lapack.spotri(factor)[0])
    inverse += np.triu(inverse, 1).T
    # Were a group left out, the scores of its own members would fall by this much.
    together = groups[support, None] == groups
    removed = lapack.sposv(inverse * together[:, support], weights)[1]
    touched = np.flatnonzero(together.any(axis=0))
    scores[touched] -= removed @ ((inverse @ rows.take(touched, axis=1)) * together.take(touched, axis=1))
    return Fit(support, weights, scores)
