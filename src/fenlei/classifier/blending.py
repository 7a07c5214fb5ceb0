"""Two classifiers as one. A network and an svm make different mistakes, so together they make fewer."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logit

from fenlei.classifier.calibration import fit_calibration, fit_decisions
from fenlei.classifier.classifier import Blend, Classifier
from fenlei.corpus.table import label_matrix
from fenlei.evaluation.decisions import probabilities, row_losses
from fenlei.evaluation.scores import RunScores
from fenlei.models.registry import find_model

_SHARES = [step / 10 for step in range(1, 10)]
# A blend is slower and larger than its better part, so it must take this much off that part's loss on dev.
_LEAST_GAIN = 0.01
# On a file with so few dev rows BERT is far ahead of the svm, and the best share is mostly luck.
_FEW_ROWS = 30
_SUREST = 1e-7  # a float32 score cannot be nearer to 1


def blended(
    main: Classifier, partner: Classifier, runs: tuple[RunScores, RunScores]
) -> tuple[Classifier, RunScores]:
    """The blend or the better part, and its scores, from those of the two runs. Only dev's decide."""
    own, other = runs
    dev_labels = own.table.loc[own.table["split"] == "dev", "labels"]
    kept = _chosen(main, partner, (own.matrix("dev"), other.matrix("dev")), dev_labels)
    if not (blend := kept.blend):
        share, scores = (0.0, own) if kept is main else (1.0, other)
    else:
        share, multi_label, columns = blend.share, kept.rule.multi_label, {}
        for column in ("scores", "typo_scores"):
            logits = (_logits(np.stack(run.table[column].tolist()), multi_label) for run in runs)
            columns[column] = list(probabilities(blend.mix(*logits), multi_label))
        scores = replace(own, rule=kept.rule, table=own.table.assign(**columns))
    seconds = round(own.training_seconds + other.training_seconds, 1)
    return kept, replace(
        scores,
        history=[],
        attention={},
        hardware=own.hardware,
        training_seconds=seconds,
        settings=own.settings | other.settings,
        chosen={f"{partner.model}_share": share},
    )


def _chosen(
    main: Classifier, partner: Classifier, dev_scores: tuple[np.ndarray, np.ndarray], dev_labels: pd.Series
) -> Classifier:
    """The mixture with the least loss on dev, or one of the two if that gains too little.

    The loss tells mixtures apart on a dev set where F1 would follow a handful of rows.
    """
    multi_label = main.rule.multi_label
    truth = label_matrix(dev_labels, main.labels).astype(bool).toarray()
    own, other = (_logits(scores, multi_label) for scores in dev_scores)

    def losses_at(share: float) -> np.ndarray:
        logits = Blend(partner, share).mix(own, other)
        calibrated = fit_calibration(logits, truth, multi_label).apply(logits)
        return row_losses(truth, probabilities(calibrated, multi_label), multi_label)

    if len(truth) < _FEW_ROWS and find_model(main.model).on_bert:
        return partner if _clearly_lower(losses_at(1), losses_at(0)) else main
    loss = {share: losses_at(share).mean() for share in (0, 1, *_SHARES)}
    part, share = (min(each, key=lambda share: loss[share]) for each in ((0, 1), _SHARES))
    if loss[share] >= (1 - _LEAST_GAIN) * loss[part]:
        return partner if part else main
    rule, calibration = fit_decisions(
        Blend(partner, share).mix(own, other),
        truth,
        list(main.label_counts.values()),
        main.settings.decisions,
        multi_label,
        main.rule.at_least_one,
    )
    return replace(main, rule=rule, blend=Blend(partner, share, calibration))


def _clearly_lower(losses: np.ndarray, others: np.ndarray) -> bool:
    """By more than two standard errors."""
    gains = others - losses
    return len(gains) > 1 and bool(gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains)))


def _logits(scores: np.ndarray, multi_label: bool) -> np.ndarray:
    scores = np.maximum(scores, np.finfo(np.float32).tiny)
    return logit(np.minimum(scores, 1 - _SUREST)) if multi_label else np.log(scores)
