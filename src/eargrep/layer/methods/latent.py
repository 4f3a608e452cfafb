"""The paper's spaces: latent semantic analysis, and latent Dirichlet allocation fitted in two ways."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from eargrep.layer.methods.corpus import Arrays, Bags, Corpus, dictionary_of
from eargrep.vectors import unit

_DEGREE = 3
_ALPHA = 0.1
_ETA = 0.01
_GIBBS_SWEEPS = 200
_VARIATIONAL_PASSES = 8
_FOLD_IN_STEPS = 12


class _Latent(ABC):
    """Words to a few latent components, compared by a polynomial kernel."""

    @abstractmethod
    def _components(self, bags: Bags, size: int) -> np.ndarray:
        """[terms, components]."""

    @abstractmethod
    def _project(self, components: np.ndarray, bags: Bags) -> np.ndarray:
        """[texts, components]."""

    def fit(self, examples: Corpus, size: int) -> Arrays:
        dictionary = dictionary_of(examples.stems)
        bags = Bags.of(examples.stems, dictionary)
        size = min(size, min(bags.shape) - 1)
        components = (self._components(bags, size) if size else np.zeros((len(dictionary), 1))).astype(np.float32)
        return {"dictionary": dictionary, "components": components, "examples": unit(self._project(components, bags))}

    def likeness(self, fitted: Arrays, texts: Corpus) -> np.ndarray:
        latent = unit(self._project(fitted["components"], Bags.of(texts.stems, fitted["dictionary"])))
        return np.asarray((0.5 + 0.5 * (latent @ fitted["examples"].T)) ** _DEGREE)

    def familiarity(self, fitted: Arrays, texts: Corpus) -> np.ndarray:
        bags = Bags.of(texts.stems, fitted["dictionary"])
        return np.asarray(np.sqrt(bags.totals(bags.counts) / [max(len(stems), 1) for stems in texts.stems]))


class Lsa(_Latent):
    def _components(self, bags: Bags, size: int) -> np.ndarray:
        from sklearn.preprocessing import normalize
        from sklearn.utils.extmath import randomized_svd

        rarity = bags.rarity()
        _texts, _values, words = randomized_svd(normalize(_sparse(bags).multiply(rarity)), size, random_state=0)
        return np.asarray(words.T * rarity[:, None])

    def _project(self, components: np.ndarray, bags: Bags) -> np.ndarray:
        return bags.totals(components[bags.columns] * bags.counts[:, None])


class _Lda(_Latent):
    """A component is a topic: the probability of each word under it."""

    def _project(self, components: np.ndarray, bags: Bags) -> np.ndarray:
        """The expected number of each text's words that came from each topic. Unlike sampling, it is repeatable."""
        by_word = components[bags.columns]
        topics = np.ones((bags.shape[0], components.shape[1]), np.float32)
        for _step in range(_FOLD_IN_STEPS):
            blame = by_word * (topics + np.float32(_ALPHA))[bags.rows]
            topics = bags.totals(blame * (bags.counts / np.maximum(blame.sum(axis=1), 1e-30))[:, None])
        return topics


class VariationalLda(_Lda):
    def _components(self, bags: Bags, size: int) -> np.ndarray:
        from sklearn.decomposition import LatentDirichletAllocation

        model = LatentDirichletAllocation(
            size,
            doc_topic_prior=_ALPHA,
            topic_word_prior=_ETA,
            max_iter=_VARIATIONAL_PASSES,
            max_doc_update_iter=20,
            mean_change_tol=0.01,
            random_state=0,
        ).fit(_sparse(bags))
        return np.asarray(model.components_.T / model.components_.sum(axis=1))


class GibbsLda(_Lda):
    def _components(self, bags: Bags, size: int) -> np.ndarray:
        import tomotopy

        model = tomotopy.LDAModel(k=size, alpha=_ALPHA, eta=_ETA, seed=1)
        model.optim_interval = 0
        repeats = bags.counts.astype(int)
        ends = np.cumsum(np.bincount(bags.rows, repeats)).astype(int)
        for terms in np.split(np.repeat(bags.columns, repeats), ends[:-1]):
            model.add_doc([str(term) for term in terms.tolist()])  # It ignores an empty one.
        model.train(_GIBBS_SWEEPS, workers=1)  # With more, the result isn't repeatable.
        components = np.zeros((bags.shape[1], size))
        components[list(map(int, model.used_vocabs))] = np.transpose(list(map(model.get_topic_word_dist, range(size))))
        return components


def _sparse(bags: Bags) -> Any:
    from scipy.sparse import csr_array

    return csr_array((bags.counts, (bags.rows, bags.columns)), bags.shape)
