"""Blend a trained model with its corpus's svm, as `fenlei train` does. Usage: blend.py CORPUS/MODEL SEED"""

from common import log, run_stage

from fenlei.classifier.blending import blended
from fenlei.classifier.storage import load_classifier, save_classifier
from fenlei.config.layout import model_folder, scores_folder
from fenlei.config.params import BLENDED_WITH, Params, Run
from fenlei.evaluation.scores import RunScores


def main(params: Params, corpus_and_model: str, seed: str) -> None:
    corpus, model = corpus_and_model.split("/")
    parts, run = (Run(corpus, model), Run(corpus, BLENDED_WITH)), Run(corpus, model, blended=True)
    network, svm = (load_classifier(model_folder(part, int(seed)), "cpu") for part in parts)
    own, svms = (RunScores.load(scores_folder(part, int(seed))) for part in parts)
    kept, scores = blended(network, svm, (own, svms))
    log.info("%s: dev chose %s, with %s", corpus, kept.name, scores.chosen)
    save_classifier(kept, model_folder(run, int(seed)))
    scores.save(scores_folder(run, int(seed)))


if __name__ == "__main__":
    run_stage(main)
