"""IvTest."""

from pathlib import Path

import numpy as np

from tradewind.arrays import Array
from tradewind.backend.covariances import Covariances, whitening
from tradewind.backend.scoring import Cosine, Mahalanobis, TwoCovariance, VectorScorer
from tradewind.backend.transforms import wccn_step
from tradewind.batch.vectors import listed_scores, scoring_rows
from tradewind.scores.trials import Trials
from tradewind_tools.alize.backend import BackEnd, labelled
from tradewind_tools.alize.experiment import Experiment, flattened
from tradewind_tools.alize.results import Results, decision_threshold, trials_of, write_lines


class _DoubledRatio(TwoCovariance):
    """ALIZE's scale for two-covariance scores: twice the log ratio about a mean of zero, less its constant."""

    def __init__(self, between: Array, within: Array) -> None:
        super().__init__(np.zeros(len(within)), between, within)

    def models(self, means: Array, counts: Array) -> Array:
        rows = super().models(means, counts)
        rows[:, -2] -= super().models(0 * means, counts)[:, -2]  # with one count, the constants' column
        return 2 * rows


def iv_test(experiment: Experiment) -> None:
    config, back_end, output = experiment.config, BackEnd(experiment), experiment.config.file("outputFilename")
    scoring = config.choice("scoring", ("cosine", "mahalanobis", "2cov", "plda"))
    native = scoring == "plda" and config.choice("pldaScoring", ("native", "enrollMean"), "native") == "native"
    binary = config.choice("outputScoreFormat", ("ascii", "binary"), "ascii") == "binary"
    trials = trials_of(experiment.lines("ndxFilename", 2, "test model [model ...]"))
    trials, enrolments, vectors = _usable(back_end, trials)
    if config.flag("ivNorm"):
        back_end.add_normalisation()
    scorer = _scorer(back_end, scoring)
    tests = np.array([vectors[name] for name in trials.segment_ids])
    models, tests = scoring_rows(
        back_end.chain, scorer, labelled(enrolments, vectors), tests, native, experiment.workers
    )
    if binary:
        experiment.write_matrix(output, models @ tests.T)
        for suffix, names in (("_model.txt", trials.model_ids), ("_testSeg.txt", trials.segment_ids)):
            write_lines(Path(f"{output}{suffix}"), (f"{name}\n" for name in names))
    else:
        scores = listed_scores(models, tests, trials, experiment.workers, np.float64)
        results = Results.of(trials, scores, config.text("gender", "M"))
        write_lines(output, results.lia_lines(scores >= decision_threshold(config)))
    experiment.report(len(trials), "trial", "scored")


def _usable(back_end: BackEnd, trials: Trials) -> tuple[Trials, list[list[str]], dict[str, Array]]:
    """The trials that can be scored, the enrolment of each of their models, and the vectors of both sides."""
    experiment = back_end.experiment
    listed = experiment.groups("targetIdList") if "targetIdList" in experiment.config else {}
    enrolments = {model: listed.get(model, [model]) for model in trials.model_ids}  # unlisted, a model is a vector
    vectors = back_end.read("testVectorFilesPath", flattened([*enrolments.values(), trials.segment_ids]))
    if experiment.unusable.reasons:
        enrolled = {model for model, names in enrolments.items() if any(name in vectors for name in names)}
        kept = trials.take(trials.among(enrolled, vectors))
        experiment.require(len(kept) > 0)
        trials = Trials.of(map(kept.pair, range(len(kept))))
    return trials, [enrolments[model] for model in trials.model_ids], vectors


def _scorer(back_end: BackEnd, scoring: str) -> VectorScorer:
    """Its matrices are loaded, or else trained on the transformed background and saved."""
    config, save = back_end.config, back_end.experiment.save_matrix

    def load(name: str) -> Array:
        return back_end.experiment.load_matrix(name, back_end.width, back_end.width)

    if scoring == "plda":
        return (back_end.loaded_plda() if config.flag("pldaLoadModel") else back_end.trained_plda()).scorer()
    if scoring == "cosine":
        if config.flag("wccn"):
            name, loading = config.text("wccnMatrix", "WCCN"), config.flag("loadWccnMatrix")
            back_end.add_linear(load(name) if loading else wccn_step(*back_end.background()).matrix)
            if not loading:
                save(name, back_end.chain.steps[-1].matrix)
        return Cosine()
    if scoring == "mahalanobis":
        name = config.text("mahalanobisMatrix", "Mahalanobis")
        if config.flag("loadMahalanobisMatrix"):
            return Mahalanobis(np.linalg.pinv(load(name), hermitian=True))
        within = Covariances.of(*back_end.background()).within
        white = whitening(within)
        save(name, white.T @ white)
        return Mahalanobis(within)
    name = config.text("TwoCovFilename", "2Cov")
    if config.flag("load2covMatrix"):
        return _DoubledRatio(load(f"{name}_B"), load(f"{name}_W"))
    covariances = Covariances.of(*back_end.background())
    save(f"{name}_W", covariances.within)
    save(f"{name}_B", covariances.between)
    return _DoubledRatio(covariances.between, covariances.within)
