"""The saved classifier: a folder of JSON and weights, which loads with no network and runs no code."""

from dataclasses import asdict
from pathlib import Path

from fenlei.classifier.calibration import Calibration
from fenlei.classifier.card import model_card
from fenlei.classifier.classifier import Blend, Classifier, Scorer
from fenlei.classifier.folder import (
    CARD,
    GRAPH,
    LEXICON,
    MANIFEST,
    PARTNER,
    WEIGHTS,
    checksum,
    replacing_folder,
    whole_copy,
)
from fenlei.classifier.graph import Graph
from fenlei.classifier.versions import FORMAT_VERSION, up_to_date
from fenlei.config.params import validate
from fenlei.config.reading import Reading
from fenlei.config.settings import Settings
from fenlei.errors import FenleiError, naming_extras
from fenlei.evaluation.decisions import DecisionRule
from fenlei.files import read_json, write_json
from fenlei.models.registry import find_model
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon


def save_classifier(classifier: Classifier, folder: Path) -> None:
    with replacing_folder(folder) as draft:
        _write(classifier, draft)


def _write(classifier: Classifier, folder: Path) -> None:
    if isinstance(classifier.network, Graph):
        network_file, contents = GRAPH, classifier.network.onnx
    else:
        from fenlei.classifier.weights import weights_of

        network_file, contents = WEIGHTS, weights_of(classifier.network)
    classifier.cleaner.lexicon.save(folder / LEXICON)
    classifier.featurizer.save(folder)
    (folder / network_file).write_bytes(contents)
    (folder / CARD).write_text(model_card(classifier), encoding="utf-8")
    if blend := classifier.blend:
        (folder / PARTNER).mkdir()
        _write(blend.partner, folder / PARTNER)
    write_json(
        folder / MANIFEST,
        {
            "format_version": FORMAT_VERSION,
            "model": classifier.model,
            "label_counts": classifier.label_counts,
            "rule": asdict(classifier.rule),
            "calibration": asdict(classifier.calibration),
            "blend": blend and {"share": blend.share, "calibration": asdict(blend.calibration)},
            "reading": classifier.reading.model_dump(exclude_defaults=True),
            "settings": find_model(classifier.model).own_settings(classifier.settings),
            "record": classifier.record,
            "checksums": {name: checksum(folder / name) for name in (network_file, CARD)},
        },
    )


@naming_extras()
def load_classifier(folder: str | Path, device: str = "auto") -> Classifier:
    """Open a saved or an exported classifier."""
    folder = whole_copy(Path(folder))
    if not (folder / MANIFEST).is_file():
        problem = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise FenleiError(f"{folder} is not a saved classifier: {problem}")
    validate(Settings, {"device": device})
    try:
        classifier = _read(folder, device)
        classifier.predict_proba(["好"])  # fails here, and not later, if the files do not fit together
    except (FenleiError, ModuleNotFoundError, MemoryError, PermissionError):
        raise
    except Exception as error:  # tokenizers raises the base class
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise FenleiError(
            f"the classifier in {folder} is damaged ({cause}). Copy or train it again"
        ) from error
    return classifier


def _read(folder: Path, device: str) -> Classifier:
    manifest = up_to_date(read_json(folder / MANIFEST), folder)
    path = folder / (GRAPH if GRAPH in manifest["checksums"] else WEIGHTS)
    if manifest["format_version"] > 1 and manifest["checksums"][path.name] != checksum(path):
        raise ValueError(f"{path.name} does not have its checksum")
    model, label_counts = find_model(manifest["model"]), manifest["label_counts"]
    settings = Settings.model_validate(manifest["settings"])
    cleaner = Cleaner(settings.clean, Lexicon.load(folder / LEXICON))
    featurizer = model.featurizer.load(folder, settings, model.own(settings), cleaner)
    network: Scorer
    if path.name == WEIGHTS:
        from fenlei.classifier.weights import with_weights

        network = with_weights(model.build(settings, featurizer, len(label_counts)), path, device)
    elif device in ("auto", "cpu"):
        network = Graph(path.read_bytes())
    else:
        raise FenleiError(f"an exported classifier runs on the CPU. For {device}, use the original")
    rule = DecisionRule(**manifest["rule"])
    if rule.thresholds is not None and len(rule.thresholds) != len(label_counts):
        raise ValueError("the thresholds do not match the labels")
    if blend := manifest["blend"]:
        blend = Blend(_read(folder / PARTNER, device), blend["share"], Calibration(**blend["calibration"]))
        if blend.partner.labels != list(label_counts):
            raise ValueError(f"the classifier in {PARTNER} has other labels")
    return Classifier(
        manifest["model"],
        settings,
        label_counts,
        rule,
        cleaner,
        featurizer,
        network,
        Calibration(**manifest["calibration"]),
        Reading.model_validate(manifest["reading"]),
        manifest["record"],
        blend,
    )
