"""Classifiers on a kernel, which keep only arrays."""

import warnings

import numpy as np

from eargrep.layer.methods.corpus import Arrays
from eargrep.vectors import sigmoid

_PENALTY = 10.0
_NOISE = 0.1


class Svm:
    """The paper's multi-class SVM: one for each pair of labels."""

    def fit(self, kernel: np.ndarray, targets: np.ndarray) -> Arrays:
        from sklearn.svm import SVC

        rows, labels = np.nonzero(targets)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # About labels with few examples.
            svm = SVC(C=_PENALTY, kernel="precomputed").fit(kernel[np.ix_(rows, rows)], labels)
        count = len(svm.classes_)
        sign = -1 if count == 2 else 1  # scikit-learn turns a single pair round.
        owners = np.repeat(np.arange(count), svm.n_support_)
        # Row by row, libsvm leaves out the column of a support vector's own label.
        weights = np.zeros((len(owners), count), np.float32)
        weights[np.arange(count) != owners[:, None]] = np.abs(svm.dual_coef_.T).reshape(-1)
        offsets = np.zeros((count, count), np.float32)
        offsets[np.triu_indices(count, 1)] = sign * svm.intercept_
        return {
            "support": rows[svm.support_],
            "bounds_by_label": np.cumsum([0, *svm.n_support_]),
            "weights": weights,
            "offsets": offsets - offsets.T,
            "seen": targets.any(axis=0),
        }

    def confidence(self, fitted: Arrays, kernel: np.ndarray) -> np.ndarray:
        """From the narrowest of a label's margins over its rivals."""
        bounds, to_support = fitted["bounds_by_label"], kernel[:, fitted["support"]]
        pulls = np.stack([to_support[:, own] @ fitted["weights"][own] for own in map(slice, bounds, bounds[1:])], 1)
        margins = pulls - pulls.transpose(0, 2, 1) + fitted["offsets"] + np.diag(np.full(len(bounds) - 1, np.inf, "f"))
        confidence = np.zeros((len(kernel), len(fitted["seen"])), np.float32)
        confidence[:, fitted["seen"]] = sigmoid(3 * (margins.min(axis=2) - 0.4))
        return confidence


class Ridge:
    """Kernel regression onto each label. Far from every example it falls to zero, which an SVM doesn't."""

    def fit(self, kernel: np.ndarray, targets: np.ndarray) -> Arrays:
        from scipy.linalg import cho_factor, cho_solve

        noisy = kernel.copy()
        noisy[np.diag_indices_from(noisy)] += _NOISE
        factor = cho_factor(noisy.T, overwrite_a=True, check_finite=False)
        return {"weights": cho_solve(factor, targets.astype(np.float32), check_finite=False)}

    def confidence(self, fitted: Arrays, kernel: np.ndarray) -> np.ndarray:
        return np.asarray(np.tanh(1.3 * np.maximum(kernel @ fitted["weights"], 0)))
