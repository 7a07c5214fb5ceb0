"""Linear models on TF-IDF: a support vector machine, and two kinds of naive Bayes."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from joblib import Parallel, cpu_count, delayed
from scipy.sparse import csr_array
from torch import Tensor

from fenlei.models.bags import multiply
from fenlei.models.margin import fit_margin
from fenlei.training.devices import Batch
from fenlei.training.estimator import Estimator
from fenlei.training.objective import TrainingData

# Stands in for the infinite margin of a label that every training row has.
_CERTAIN = 1e4
# Labels × stored features, below which starting a process costs more than it saves.
_WORK_A_PROCESS = 20_000_000
_MOST_PROCESSES = 4  # each has its own copy of the features


class Linear(Estimator):
    fitted = ("weight", "bias")
    weight: Tensor  # (n-grams, labels)
    bias: Tensor

    def logits(self, batch: Batch) -> Tensor:
        return multiply(batch, self.weight) + self.bias

    def fit_each_label(
        self, data: TrainingData, fit: Callable[[np.ndarray], tuple[np.ndarray, float]], processes: int = 1
    ) -> None:
        """`fit` takes which rows have a label, and gives that label's weights and bias."""
        weight = np.zeros((self.feature_count, self.label_count), dtype=np.float32)
        bias = np.full(self.label_count, _CERTAIN, dtype=np.float32)
        columns, rows = data.train_targets.tocsc(), data.train_targets.shape[0]
        labels = [label for label, count in enumerate(np.diff(columns.indptr)) if count < rows]
        masks = (columns[:, [label]].toarray().ravel() > 0 for label in labels)
        fitted = Parallel(processes, return_as="generator")(delayed(fit)(has_it) for has_it in masks)
        for label, (weights, intercept) in zip(labels, fitted, strict=True):
            weight[:, label], bias[label] = weights, intercept
        self.keep(weight=weight, bias=bias)


class Svm(Linear):
    searched = "cost"

    def fit(self, features: csr_array, data: TrainingData, value: float, seed: int) -> None:
        features = features.astype(np.float64)  # liblinear would convert it for each label
        # Processes and not threads, which would share liblinear's one random generator.
        processes = min(cpu_count(), _MOST_PROCESSES, self.label_count * features.nnz // _WORK_A_PROCESS)
        self.fit_each_label(data, partial(fit_margin, features, value, seed), max(processes, 1))


class MultinomialBayes(Linear):
    searched = "smoothing"

    def fit(self, features: csr_array, data: TrainingData, value: float, seed: int) -> None:
        def log_odds(has_it: np.ndarray) -> tuple[np.ndarray, float]:
            weights, biases = self.log_joint(features, has_it, value)
            return weights[1] - weights[0], biases[1] - biases[0]

        if data.multi_label:
            self.fit_each_label(data, log_odds)
        else:
            weights, biases = self.log_joint(features, data.train_targets.indices, value)
            self.keep(weight=weights.T.astype(np.float32), bias=biases.astype(np.float32))

    def log_joint(self, features: csr_array, classes: np.ndarray, smoothing: float) -> tuple[np.ndarray, ...]:
        """Each class's log-probability together with a text, as weights and a bias."""
        from sklearn.naive_bayes import MultinomialNB

        bayes = MultinomialNB(alpha=smoothing).fit(features, classes)
        return bayes.feature_log_prob_, bayes.class_log_prior_


class BernoulliBayes(MultinomialBayes):
    """It sees only whether a word occurs, and counts the absent ones too."""

    def log_joint(self, features: csr_array, classes: np.ndarray, smoothing: float) -> tuple[np.ndarray, ...]:
        from sklearn.naive_bayes import BernoulliNB

        bayes = BernoulliNB(alpha=smoothing).fit(features.astype(np.float64), classes)
        absent = np.log1p(-np.exp(bayes.feature_log_prob_))
        return bayes.feature_log_prob_ - absent, bayes.class_log_prior_ + absent.sum(axis=1)

    def logits(self, batch: Batch) -> Tensor:
        return super().logits(batch | {"weights": torch.ones_like(batch["weights"])})
