"""One label's support vector machine. It stands alone so that a process which fits one imports no torch."""

import numpy as np
from scipy.sparse import csr_array

# scikit-learn's 1e-4 takes several times as many passes; liblinear's own default is 0.1.
_TOLERANCE = 0.01


def fit_margin(features: csr_array, cost: float, seed: int, has_it: np.ndarray) -> tuple[np.ndarray, float]:
    from sklearn.svm import LinearSVC  # prediction is spared its import

    machine = LinearSVC(C=cost, dual=True, tol=_TOLERANCE, random_state=seed % 2**32).fit(features, has_it)
    return machine.coef_[0].astype(np.float32), machine.intercept_[0]
