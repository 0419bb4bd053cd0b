"""NormFeat, NormFeatWindowMode and ShiftedDeltaFeat: a feature file in, a feature file out."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tradewind.arrays import Array
from tradewind.batch.screening import checked
from tradewind.errors import InputError, UnusableItem
from tradewind.frontend.alize import running_normalised
from tradewind.frontend.deltas import shifted_delta_stage
from tradewind.frontend.normalise import mean_and_deviation, normalise
from tradewind.frontend.settings import Normalisation
from tradewind.frontend.stream import run_stages
from tradewind.io.foreign.frames import write_frames
from tradewind.recording import Recording
from tradewind_tools.alize.config import Config
from tradewind_tools.alize.experiment import Experiment
from tradewind_tools.alize.folders import (
    FEATURE_FORMATS,
    FeatureReader,
    Folder,
    Segmented,
    Selection,
    every_frame,
    file_format,
    frame_period,
)

_SPRO3_KINDS = ("OTHER", "FBANK", "FBCEPSTRA", "LPCEPSTRA", "LPCOEFF", "PARCOR", "LAR")
#: SPro's flag for each digit of featureFlags: statics, their energy, deltas, their energy, double deltas, their energy.
_SPRO_FLAGS = (0, 1, 8, 0, 0x10, 0)


def norm_feat(experiment: Experiment) -> None:
    config = experiment.config
    config.choice("mode", ("norm",), "norm")
    normalised, keep_all = _normaliser(experiment), config.flag("writeAllFeatures", True)
    by_segment = config.text("segmentalMode", "") != "file" and config.flag("segmentalMode")

    def transform(recording: Segmented) -> Array:
        frames = recording.frames.astype(np.float64)
        for selected in [slice(*run) for run in recording.runs] if by_segment else [recording.speech]:
            if len(values := recording.frames[selected]):
                frames[selected] = normalised(values.astype(np.float64))
        return frames if keep_all else frames[recording.speech]

    _rewrite(experiment, FeatureReader(config, Selection(config)), transform)


def _normaliser(experiment: Experiment) -> Callable[[Array], Array]:
    """Selected frames (T, D) -> their normalised values."""
    config = experiment.config
    remove_mean, divide = not config.flag("varOnly"), not config.flag("cmsOnly")
    if not (remove_mean or divide):
        raise InputError("cmsOnly and varOnly are both true; set one at most")
    if config.flag("warp") or config.flag("windowMode"):
        if not remove_mean or "externalStatsFilename" in config:
            raise InputError("varOnly and externalStatsFilename are not supported with warp or windowMode")
        window = round(config.positive("windowDuration", 5) / frame_period(config))
        settings = Normalisation(method="warp" if config.flag("warp") else "sliding", variance=divide, window=window)
        return lambda frames: normalise(Recording.whole(frames), settings).frames
    external = _external_statistics(experiment) if "externalStatsFilename" in config else None

    def by_statistics(frames: Array) -> Array:
        mean, deviation = mean_and_deviation(frames) if external is None else external
        if len(mean) != frames.shape[1]:
            raise UnusableItem(f"has {frames.shape[1]} columns, but externalStatsFilename has {len(mean)} lines")
        return (frames - mean * remove_mean) / (deviation if divide else 1)

    return by_statistics


def _external_statistics(experiment: Experiment) -> Array:
    path = experiment.config.file("externalStatsFilename")
    lines = experiment.lines("externalStatsFilename", 2, "mean divisor")
    try:
        statistics = np.array([line[:2] for line in lines], float).T
    except ValueError as error:
        raise InputError(f"{path} should hold a line 'mean divisor' for each column: {error}") from None
    if not (np.isfinite(statistics).all() and statistics[1].min() > 0):
        raise InputError(f"{path} has a mean that is not finite, or a divisor that is not above 0")
    return statistics


def norm_feat_window_mode(experiment: Experiment) -> None:
    config = experiment.config
    memory = config.whole("windowDuration", 300)
    transform = partial(running_normalised, memory=memory, ahead=config.whole("initWithDelay", memory, least=0))
    _rewrite(experiment, FeatureReader(config, every_frame), lambda recording: transform(recording.frames))


def shifted_delta_feat(experiment: Experiment) -> None:
    config = experiment.config
    shape = [config.whole(key, most=99) for key in ("SDCdeltaDelay", "SDCtimeAdvance", "SDCdeltaBlocks")]
    keep_statics = config.flag("SDCkeepCepstra", True)

    def transform(recording: Segmented) -> Array:
        width = recording.frames.shape[1]
        return run_stages([shifted_delta_stage(width, *shape)], recording.frames)[:, 0 if keep_statics else width :]

    _rewrite(experiment, FeatureReader(config, every_frame), transform)


def _rewrite(experiment: Experiment, reader: FeatureReader, transform: Callable[[Any], Array]) -> None:
    config, features = experiment.config, Folder(experiment.feature_names(), reader)
    naming = replace(reader.naming, extension=config.text("saveFeatureFileExtension"))
    layout = file_format(config, "save", "FeatureFileFormat", FEATURE_FORMATS)
    kind = config.choice("saveFeatureFileSPro3DataKind", _SPRO3_KINDS, "OTHER") if layout == "spro3" else "OTHER"
    period, flags = 1 / config.positive("sampleRate", 1 / frame_period(config)), _spro_flags(config)

    def rewrite(name: str) -> None:
        if naming != reader.naming and naming(name) == reader.naming(name):
            raise UnusableItem("a name that starts with / or ./ takes no extension, so the input would be overwritten")
        recording: Any = checked(features, name)
        frames = transform(recording)
        kept = recording.flags if frames.shape[1] == recording.frames.shape[1] else 0
        write_frames(naming(name), frames, layout, period, kept if flags is None else flags, _SPRO3_KINDS.index(kind))

    experiment.report(len(experiment.each(rewrite, features, "writing")), "feature file", "written")


def _spro_flags(config: Config) -> int | None:
    if "featureFlags" not in config:
        return None
    if not re.fullmatch("[01]{6}", digits := config.text("featureFlags")):
        raise InputError(f"featureFlags is {digits!r}; expected six digits, each 0 or 1")
    return sum(flag for flag, digit in zip(_SPRO_FLAGS, digits, strict=True) if digit == "1")
