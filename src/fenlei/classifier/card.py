"""The model card."""

from fenlei.classifier.classifier import Classifier


def model_card(classifier: Classifier) -> str:
    kind = "any number of labels" if classifier.rule.multi_label else "one label"
    # Indented as code, so that a label is never read as Markdown.
    counts = "\n".join(
        f"    {count:>8}  {' '.join(label.split())}" for label, count in classifier.label_counts.items()
    )
    return (
        f"# A fenlei classifier: {classifier.name}\n\n"
        f"It gives a Chinese text {kind}. `classifier.json` has its settings.\n\n"
        '```python\nimport fenlei\n\nfenlei.load("this folder").predict(["要分类的文本"])\n```\n\n'
        f"{_export(classifier)}{_scores(classifier)}## Labels, with their examples in training\n\n{counts}\n"
    )


def _export(classifier: Classifier) -> str:
    if not (check := classifier.record.get("export")):
        return ""
    return (
        f"It is exported in {check['precision']}, and needs only `fenlei[serve]`. "
        f"{check['same_labels']:.1%} of {check['texts']} texts got the original's labels. "
        "Any scores below are the original's.\n\n"
    )


def _scores(classifier: Classifier) -> str:
    if "test" not in classifier.record:
        return ""
    rows = "".join(
        f"| {model} | {scores['micro_f1']:.4f} | {scores['macro_f1']:.4f} | {scores['accuracy']:.4f} |\n"
        for model, scores in classifier.record["test"].items()
    )
    return (
        f"## Scores on {classifier.record['rows']['test']:,} held-out rows\n\n"
        f"| model | micro F1 | macro F1 | accuracy |\n| --- | --- | --- | --- |\n{rows}\n"
    )
