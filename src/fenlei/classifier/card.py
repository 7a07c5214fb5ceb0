"""The model card."""

from fenlei.classifier.classifier import Classifier


def model_card(classifier: Classifier) -> str:
    kind = "any number of labels" if classifier.rule.multi_label else "one label"
    # Indented as code, so that a label is never read as Markdown.
    counts = "\n".join(
        f"    {count:>8}  {' '.join(label.split())}" for label, count in classifier.label_counts.items()
    )
    return (
        f"# A fenlei classifier: {classifier.model}\n\n"
        f"It gives a Chinese text {kind}. `classifier.json` has its settings.\n\n"
        '```python\nimport fenlei\n\nfenlei.load("this folder").predict(["要分类的文本"])\n```\n\n'
        f"{_scores(classifier)}## Labels, with their examples in training\n\n{counts}\n"
    )


def _scores(classifier: Classifier) -> str:
    if not classifier.record:
        return ""
    rows = "".join(
        f"| {model} | {scores['micro_f1']:.4f} | {scores['macro_f1']:.4f} | {scores['accuracy']:.4f} |\n"
        for model, scores in classifier.record["test"].items()
    )
    return (
        f"## Scores on {classifier.record['rows']['test']:,} held-out rows\n\n"
        f"| model | micro F1 | macro F1 | accuracy |\n| --- | --- | --- | --- |\n{rows}\n"
    )
