"""The saved classifier: a folder of JSON and safetensors, which loads with no network and runs no code."""

import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path

from safetensors.torch import load_file, save

from fenlei.classifier.classifier import Classifier
from fenlei.config.params import validate
from fenlei.config.settings import Settings
from fenlei.errors import FenleiError
from fenlei.evaluation.decisions import DecisionRule
from fenlei.files import read_json, write_json
from fenlei.models.registry import find_model
from fenlei.text.cleaner import Cleaner
from fenlei.text.lexicon import Lexicon
from fenlei.training.devices import choose_device

FORMAT_VERSION = 1
_MANIFEST, _WEIGHTS, _LEXICON = "classifier.json", "weights.safetensors", "lexicon.json"


def save_classifier(classifier: Classifier, folder: Path) -> None:
    """Write a new folder, which appears whole or not at all."""
    if folder.exists() and any(folder.iterdir()):
        raise FenleiError(f"{folder} is not empty. Remove it, or choose another folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".draft-") as scratch:
        draft = Path(scratch, "classifier")
        write_json(
            draft / _MANIFEST,
            {
                "format_version": FORMAT_VERSION,
                "model": classifier.model,
                "label_counts": classifier.label_counts,
                "rule": asdict(classifier.rule),
                "settings": find_model(classifier.model).own_settings(classifier.settings),
            },
        )
        classifier.cleaner.lexicon.save(draft / _LEXICON)
        classifier.featurizer.save(draft)
        # Copied, because cuDNN keeps a recurrent layer's weights in one shared buffer.
        weights = {key: value.to("cpu", copy=True) for key, value in classifier.network.state_dict().items()}
        (draft / _WEIGHTS).write_bytes(save(weights))
        (draft / "README.md").write_text(_model_card(classifier), encoding="utf-8")
        if folder.exists():
            folder.rmdir()
        shutil.move(draft, folder)


def load_classifier(folder: Path, device: str = "auto") -> Classifier:
    if not (folder / _MANIFEST).is_file():
        raise FenleiError(f"{folder} is not a saved classifier: it has no {_MANIFEST}")
    target = choose_device(validate(Settings, {"device": device}).device)
    try:
        classifier = _read(folder)
    except FenleiError:
        raise
    except Exception as error:  # tokenizers raises the base class
        raise FenleiError(f"the classifier in {folder} is damaged: {error!r}") from error
    classifier.network.to(target)
    return classifier


def _read(folder: Path) -> Classifier:
    manifest = read_json(folder / _MANIFEST)
    if manifest["format_version"] > FORMAT_VERSION:
        raise FenleiError(
            f"{folder} has format version {manifest['format_version']}, and this fenlei reads up to "
            f"{FORMAT_VERSION}. Upgrade fenlei"
        )
    model = find_model(manifest["model"])
    settings = Settings.model_validate(manifest["settings"])
    cleaner = Cleaner(settings.clean, Lexicon.load(folder / _LEXICON))
    featurizer = model.featurizer.load(folder, settings, model.own(settings), cleaner)
    network = model.build(settings, featurizer, len(manifest["label_counts"]))
    network.load_state_dict(load_file(folder / _WEIGHTS))
    rule = DecisionRule(**manifest["rule"])
    return Classifier(
        manifest["model"], settings, manifest["label_counts"], rule, cleaner, featurizer, network
    )


def _model_card(classifier: Classifier) -> str:
    kind = "any number of labels" if classifier.rule.multi_label else "one label"
    # Indented as code, so that a label is never read as Markdown.
    counts = "\n".join(
        f"    {count:>8}  {' '.join(label.split())}" for label, count in classifier.label_counts.items()
    )
    return (
        f"# A fenlei classifier: {classifier.model}\n\n"
        f"It gives a Chinese text {kind}. `{_MANIFEST}` has its settings.\n\n"
        '```python\nimport fenlei\n\nfenlei.load("this folder").predict(["要分类的文本"])\n```\n\n'
        f"## Labels, with their examples in training\n\n{counts}\n"
    )
