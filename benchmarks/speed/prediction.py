"""Prediction on toutiao's test titles, from raw text to labels: in bulk, and one text at a time."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from harness import Figures, compare
from joblib import cpu_count
from material import FOLDER
from shipped import FORMS, labelled, shipped

import fenlei
from fenlei.files import replacing

Predict = Callable[[list[str]], Any]

_BERT, _LABELS, _BATCH = "google-bert/bert-base-chinese", 15, 32
_BULK, _ALONE, _LEAST_SECONDS = 384, 60, 2


def measure(predict: Predict) -> Figures:
    titles = labelled("toutiao", "test")["text"].sample(frac=1, random_state=0).tolist()
    bulk, alone = titles[:_BULK], titles[_BULK : _BULK + _ALONE]
    predict(titles[-_BATCH:])
    started, done = time.perf_counter(), 0
    while time.perf_counter() - started < _LEAST_SECONDS:
        predict(bulk)
        done += len(bulk)
    rate, seconds = done / (time.perf_counter() - started), []
    for title in alone:
        started = time.perf_counter()
        predict([title])
        seconds.append(time.perf_counter() - started)
    return {"rate": round(rate, 1), "milliseconds": round(1000 * median(seconds), 2)}


def ours(form: str) -> Figures:
    return measure(fenlei.load(shipped("toutiao", form), "cpu").predict)


def pipeline(by_length: bool = False, **options: Any) -> Figures:
    import transformers

    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        _BERT, num_labels=_LABELS, **options
    )
    classify = transformers.pipeline("text-classification", model, tokenizer=_BERT, device="cpu")
    return measure(lambda texts: classify(sorted(texts, key=len) if by_length else texts, batch_size=_BATCH))


def plain_graph() -> Path:
    """As onnxruntime's guide has it: exported, fused by its optimiser for transformers, and quantised."""
    path = FOLDER / "bert-int8.onnx"
    if not path.exists():
        import onnx
        import torch
        from onnxruntime.quantization import quantize_dynamic
        from onnxruntime.transformers.optimizer import optimize_model
        from transformers import AutoModelForSequenceClassification

        model = AutoModelForSequenceClassification.from_pretrained(
            _BERT, num_labels=_LABELS, attn_implementation="eager"
        )
        names = ["input_ids", "attention_mask", "token_type_ids"]
        example = torch.ones(2, 8, dtype=torch.long)
        with replacing(path) as draft, warnings.catch_warnings(action="ignore"):
            axes = {name: {0: "texts", 1: "tokens"} for name in names}
            inputs = (example, example.tril(5), 0 * example)
            torch.onnx.export(model, inputs, draft, input_names=names, dynamic_axes=axes, dynamo=False)
            fused = optimize_model(str(draft), "bert", num_heads=12, hidden_size=768)
            print(fused.get_fused_operator_statistics())
            quantize_dynamic(fused.model, draft, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    return path


def plain_onnxruntime() -> Figures:
    import onnxruntime
    from transformers import AutoTokenizer

    options, tokenizer = onnxruntime.SessionOptions(), AutoTokenizer.from_pretrained(_BERT)
    options.intra_op_num_threads = cpu_count(True)
    session = onnxruntime.InferenceSession(plain_graph(), options)

    def predict(texts: list[str]) -> list[Any]:
        texts = sorted(texts, key=len)
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        encoded = (dict(tokenizer(batch, padding=True, return_tensors="np")) for batch in batches)
        return [session.run(None, each)[0].argmax(axis=1) for each in encoded]

    return measure(predict)


if __name__ == "__main__":
    compare(
        "prediction",
        {
            **{form: partial(ours, form) for form in FORMS},
            "pipeline": pipeline,
            "tuned pipeline": partial(pipeline, by_length=True, dtype="bfloat16"),
            "onnxruntime": plain_onnxruntime,
        },
        prepare=lambda: [plain_graph(), *(shipped("toutiao", form) for form in FORMS)],
    )
