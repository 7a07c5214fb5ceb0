"""Linear models on TF-IDF: a support vector machine, and two kinds of naive Bayes."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.svm import LinearSVC
from torch import Tensor

from fenlei.models.bags import multiply
from fenlei.training.devices import Batch
from fenlei.training.estimator import Estimator
from fenlei.training.objective import TrainingData

# Stands in for the infinite margin of a label that every training row has.
_CERTAIN = 1e4
# scikit-learn's 1e-4 takes several times as many passes; liblinear's own default is 0.1.
_TOLERANCE = 0.01


class Linear(Estimator):
    fitted = ("weight", "bias")
    weight: Tensor  # (n-grams, labels)
    bias: Tensor

    def logits(self, batch: Batch) -> Tensor:
        return multiply(batch, self.weight) + self.bias

    def fit_each_label(
        self, data: TrainingData, fit: Callable[[np.ndarray], tuple[np.ndarray, float]]
    ) -> None:
        """`fit` takes which rows have a label, and gives that label's weights and bias."""
        weight = np.zeros((self.feature_count, self.label_count), dtype=np.float32)
        bias = np.full(self.label_count, _CERTAIN, dtype=np.float32)
        columns = data.train_targets.tocsc()
        for label in range(self.label_count):
            has_it = columns[:, [label]].toarray().ravel() > 0
            if not has_it.all():
                weight[:, label], bias[label] = fit(has_it)
        self.keep(weight=weight, bias=bias)


class Svm(Linear):
    searched = "cost"

    def fit(self, features: csr_array, data: TrainingData, value: float, seed: int) -> None:
        features = features.astype(np.float64)  # liblinear would convert it for each label

        def fit_one(has_it: np.ndarray) -> tuple[np.ndarray, float]:
            machine = LinearSVC(C=value, dual=True, tol=_TOLERANCE, random_state=seed % 2**32)
            machine.fit(features, has_it)
            return machine.coef_[0], machine.intercept_[0]

        self.fit_each_label(data, fit_one)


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
        bayes = MultinomialNB(alpha=smoothing).fit(features, classes)
        return bayes.feature_log_prob_, bayes.class_log_prior_


class BernoulliBayes(MultinomialBayes):
    """It sees only whether a word occurs, and counts the absent ones too."""

    def log_joint(self, features: csr_array, classes: np.ndarray, smoothing: float) -> tuple[np.ndarray, ...]:
        bayes = BernoulliNB(alpha=smoothing).fit(features.astype(np.float64), classes)
        absent = np.log1p(-np.exp(bayes.feature_log_prob_))
        return bayes.feature_log_prob_ - absent, bayes.class_log_prior_ + absent.sum(axis=1)

    def logits(self, batch: Batch) -> Tensor:
        return super().logits(batch | {"weights": torch.ones_like(batch["weights"])})
