"""From a cleaned and split table to a trained classifier."""

import hashlib
import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from fenlei.classifier.calibration import fit_decisions
from fenlei.classifier.classifier import Classifier
from fenlei.classifier.workers import run_together
from fenlei.config.sections import Training
from fenlei.config.settings import Settings
from fenlei.corpus.table import TAUGHT, Example, count_labels, is_labelled, label_matrix, take, taught_matrix
from fenlei.errors import FenleiError
from fenlei.evaluation.decisions import DecisionRule
from fenlei.models.registry import find_model
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon
from fenlei.text.typos import TypoTable
from fenlei.training.estimator import Estimator
from fenlei.training.loop import Trained, train
from fenlei.training.objective import Network, TrainingData

log = logging.getLogger(__name__)

Vectors = Mapping[str, np.ndarray]

_TRAINING_CODE = (
    "text/*.py",
    "models/*.py",
    "training/*.py",
    "evaluation/decisions.py",
    "classifier/calibration.py",
    "classifier/fitting.py",
)


def fit(
    table: pd.DataFrame,
    name: str,
    settings: Settings,
    lexicon: Lexicon,
    seed: int,
    checkpoint: Path | None = None,
    announce: Callable[[float], None] | None = None,
    vectors: Vectors | None = None,
) -> tuple[Classifier, Trained]:
    """Learn from the train part, and choose the epoch, threshold and calibration on dev. Test is never read.

    `announce` is told how many seconds a network's training is likely to take. A network that
    learns its own embeddings starts them from `vectors`, if there are any.
    """
    job = (table, name, settings, lexicon, seed)
    if not isinstance(find_model(name).own(settings), Training):
        return _fit(*job)
    return run_together(
        settings.processes,
        settings.device,
        _fit,
        *job,
        checkpoint=checkpoint,
        announce=announce,
        vectors=vectors,
    )


def _fit(
    table: pd.DataFrame,
    name: str,
    settings: Settings,
    lexicon: Lexicon,
    seed: int,
    checkpoint: Path | None = None,
    announce: Callable[[float], None] | None = None,
    vectors: Vectors | None = None,
) -> tuple[Classifier, Trained]:
    classifier, data = prepare(table, name, settings, lexicon, seed)
    if vectors:
        entries = enumerate(classifier.featurizer.vocabulary)
        data = replace(
            data, vectors={number: vectors[entry] for number, entry in entries if entry in vectors}
        )
    kind = "any number" if data.multi_label else "one"
    log.info(
        "%s: %d rows, each with %s of %d labels",
        name,
        data.train_targets.shape[0],
        kind,
        len(classifier.labels),
    )
    network, section = classifier.network, find_model(name).section
    try:
        trained = (
            network.train_on(data, seed)
            if isinstance(network, Estimator)
            else train(network, data, settings, seed, checkpoint, announce)
        )
    except torch.OutOfMemoryError:
        raise FenleiError(
            f"the GPU ran out of memory. Halve {section}.batch_size and double {section}.accumulation"
        ) from None
    # From scores in fp32, as prediction's are: there, batch-mates make no visible difference.
    logits, truth = network.logits_of(data.dev), data.dev_targets.astype(bool).toarray()
    counts = list(classifier.label_counts.values())
    rule, calibration = fit_decisions(
        logits, truth, counts, settings.decisions, data.multi_label, data.always_labelled
    )
    return replace(classifier, rule=rule, calibration=calibration), trained


def prepare(
    table: pd.DataFrame, name: str, settings: Settings, lexicon: Lexicon, seed: int
) -> tuple[Classifier[Network], TrainingData]:
    """An untrained classifier, and train and dev encoded for it."""
    model = find_model(name)
    train_part, dev_part = (take(table, table["split"] == part) for part in ("train", "dev"))
    label_counts = count_labels(train_part)
    if len(label_counts) < 2:
        raise FenleiError(f"a classifier needs two labels or more, and train has only {list(label_counts)}")
    cleaner = Cleaner(settings.clean, lexicon)
    featurizer = model.featurizer.fit(train_part, settings, model.own(settings), cleaner)
    torch.manual_seed(seed)
    network = model.build(settings, featurizer, len(label_counts))

    own = model.own(settings)
    data = TrainingData(
        labels=list(label_counts),
        train=featurizer.encode(train_part, is_labelled(train_part)),
        train_targets=label_matrix(train_part["labels"].dropna(), list(label_counts)),
        dev=featurizer.encode(dev_part, is_labelled(dev_part)),
        dev_targets=label_matrix(dev_part["labels"].dropna(), list(label_counts)),
        typos=TypoTable(featurizer.vocabulary, featurizer.unknown_id, own.typo_rate, own.typo_share)
        if isinstance(own, Training) and own.typo_rate
        else None,
        taught=taught_matrix(train_part, list(label_counts)),
    )
    return Classifier(name, settings, label_counts, DecisionRule(), cleaner, featurizer, network), data


def run_key(table: pd.DataFrame, name: str, settings: Settings, lexicon: Lexicon, seed: int) -> str:
    """A hash of a run's settings, data and code. A checkpoint is resumed only under the same key."""
    runtime = settings.model_dump(include={"device", "precision", "deterministic"})
    described = [
        name,
        seed,
        runtime,
        find_model(name).own_settings(settings),
        vars(lexicon),
        version("torch"),
    ]
    digest = hashlib.sha256(json.dumps(described).encode())
    columns = table.filter([*Example._fields, TAUGHT]).astype(str)
    digest.update(pd.util.hash_pandas_object(columns).to_numpy().tobytes())
    for pattern in _TRAINING_CODE:
        for path in sorted(Path(__file__).parent.parent.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
