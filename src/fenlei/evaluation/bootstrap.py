"""How far a score could move by the luck of the test set and of the seeds."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from fenlei.config.params import Run
from fenlei.corpus.table import unit_numbers
from fenlei.errors import FenleiError
from fenlei.evaluation.metrics import Outcome

_WEIGHTS_AT_A_TIME = 4_000_000


def resample(outcomes: Mapping[Run, Sequence[Outcome]], resamples: int) -> dict[Run, pd.DataFrame]:
    """For each run of one corpus, resamples × metrics. All runs get the same draws, so they can be paired.

    A draw takes whole dialogues, whose turns are not independent.
    """
    first = next(iter(outcomes.values()))
    for run, seeds in outcomes.items():
        if any(each.rows["id"].tolist() != first[0].rows["id"].tolist() for each in seeds):
            raise FenleiError(
                f"{run.corpus}: {run.name} was scored on other rows than the rest. Train it again"
            )
    pieces: dict[Run, list[pd.DataFrame]] = {run: [] for run in outcomes}
    for weights in _draws(unit_numbers(first[0].rows), resamples):
        for run, seeds in outcomes.items():
            each_seed = [pd.DataFrame(outcome.weighted_metrics(weights)) for outcome in seeds]
            pieces[run].append(pd.DataFrame(np.mean(each_seed, axis=0), columns=each_seed[0].columns))
    return {
        run: (pd.concat(pieces[run], ignore_index=True) + _seed_errors(run, seeds, resamples)).clip(0, 1)
        for run, seeds in outcomes.items()
    }


def _draws(units: np.ndarray, resamples: int) -> Iterator[np.ndarray]:
    """How often each row is drawn, a block of resamples at a time."""
    random, count = np.random.default_rng(0), units[-1] + 1
    block = max(1, _WEIGHTS_AT_A_TIME // len(units))
    for start in range(0, resamples, block):
        drawn = random.multinomial(count, np.full(count, 1 / count), min(block, resamples - start))
        yield drawn[:, units].astype(float)


def _seed_errors(run: Run, seeds: Sequence[Outcome], resamples: int) -> np.ndarray:
    """The error of a mean over seeds, from Student's t. Resampling two or three seeds would understate it."""
    if len(seeds) == 1:
        return np.zeros((resamples, len(seeds[0].metrics())))
    errors = pd.DataFrame([outcome.metrics() for outcome in seeds]).sem().to_numpy()
    return np.outer(
        np.random.default_rng(list(run.name.encode())).standard_t(len(seeds) - 1, resamples), errors
    )


def interval(values: pd.Series, confidence: float) -> tuple[float, float]:
    low, high = values.quantile([(1 - confidence) / 2, (1 + confidence) / 2])
    return low, high


def p_value(differences: pd.Series) -> float:
    """Two-sided: how often the resampled difference reaches zero or the other side of it."""
    known = differences.dropna().round(12)
    if known.empty:
        return np.nan
    return min(1.0, 2 * (min((known <= 0).sum(), (known >= 0).sum()) + 1) / (len(known) + 1))


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Corrected for the number of tests, since among many rows one soon looks real by chance."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)]
