"""The commands that take a trained model to production."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import fenlei
from fenlei.cli import display
from fenlei.cli.options import Assignments, Device, Epochs, File, HeldOut, Model, Out, reads_a_file
from fenlei.deploy import limits
from fenlei.errors import exit_on_error


@reads_a_file
@exit_on_error()
def export(
    model: Model,
    out: Out,
    data: Annotated[
        Path | None, Option(metavar="FILE", help="Held-out texts for the check; by default the sample's.")
    ] = None,
    int8: Annotated[bool, Option(help="Whether BERT may take int8, if its predictions hold.")] = True,
    **reading: Any,
) -> None:
    """Write a classifier as ONNX, which is quicker on a CPU and needs no torch."""
    check = dict(fenlei.export(model, out, data=data, int8=int8, **reading).record["export"])
    from fenlei.deploy.agreement import Agreement

    precision = check.pop("precision")
    display.show(
        f"Exported in {precision}: {Agreement(**check)}.\nNext: fenlei serve {shlex.quote(str(out))}"
    )


@reads_a_file
@exit_on_error()
def distill(
    model: Model,
    file: File,
    out: Out,
    more: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Unlabelled texts. Repeat it for several files.")
    ] = None,
    student: Annotated[
        str | None, Option(help="textcnn, textrnn, hman, hcnngru or bert. By default the teacher decides.")
    ] = None,
    copies: Annotated[int | None, Option(min=0, help="Varied copies of each training text.")] = None,
    dev: HeldOut = None,
    test: HeldOut = None,
    epochs: Epochs = None,
    assignments: Assignments = None,
    **reading: Any,
) -> None:
    """Train a small, fast student of a classifier, on the file that it learned from."""
    from fenlei.workflows.options import parse_assignments

    with display.resumable():
        classifier = fenlei.distill(
            model,
            file,
            out,
            more=more or [],
            student=student,
            copies=copies,
            dev=dev,
            test=test,
            epochs=epochs,
            settings=parse_assignments(assignments or []),
            **reading,
        )
    display.show(display.distilling_summary(classifier.record, classifier.model, out))


@exit_on_error()
def serve(
    model: Model,
    host: Annotated[str, Option(help="0.0.0.0 opens it to other machines.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    max_body: Annotated[int, Option(min=1, help="Bytes in a request. More get 413.")] = limits.BODY_BYTES,
    max_texts: Annotated[int, Option(min=1, help="Texts in a request. More get 422.")] = limits.REQUEST_TEXTS,
    max_queue: Annotated[int, Option(min=1, help="Texts that may wait. More get 503.")] = limits.QUEUED_TEXTS,
    page: Annotated[bool, Option(help="Whether it has a page to try it on, and /explain.")] = True,
    device: Device = "auto",
) -> None:
    """Answer POST /predict over HTTP."""
    fenlei.serve(
        model,
        host=host,
        port=port,
        max_body=max_body,
        max_texts=max_texts,
        max_queue=max_queue,
        page=page,
        device=device,
    )
