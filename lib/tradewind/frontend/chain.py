"""The whole front end: ExtractFeat, EnergyDetector and NormFeat in one, for recordings and as stages for live use."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from tradewind.arrays import Array
from tradewind.errors import InputError
from tradewind.frontend.cepstra import SILENCE, cepstral_stage, extract
from tradewind.frontend.deltas import delta_stages
from tradewind.frontend.normalise import normalisation_stages, normalise, parse_columns
from tradewind.frontend.settings import Analysis, Detection, FilterBank, Normalisation
from tradewind.frontend.stream import Stage
from tradewind.recording import Recording


@dataclass(frozen=True)
class FrontEnd:
    """From samples to features and speech labels. Without detection, every frame but digital silence is speech."""

    analysis: Analysis
    detection: Detection | None = None
    normalisation: tuple[Normalisation, ...] = ()

    @property
    def rate(self) -> int:
        return self.analysis.rate

    @property
    def least_rate(self) -> int | None:
        """The lowest rate of audio that fills the filters; None if narrower audio is welcome."""
        return self.analysis.least_rate

    @property
    def frame_period(self) -> float:
        return self.analysis.hop_samples / self.rate

    def recording(self, chunks: Iterable[Array]) -> Recording:
        """The features and speech labels of samples at the front end's rate."""
        recording = extract(chunks, self.analysis)
        if self.detection:
            recording = Recording(recording.frames, self.speech_in([recording]))
        return self.normalised(recording)

    def speech_in(self, blocks: Iterable[Recording]) -> Array:
        """The detector's mask (T,) for a recording in consecutive blocks, which may be gone through more than once."""
        from tradewind.frontend.speech import detect_in_blocks  # describing a front end needs no numba

        assert self.detection is not None
        named = self.detection.energy_column
        column = self.analysis.energy_column if named is None else named
        return detect_in_blocks(blocks, column, self.detection, self.analysis)

    @property
    def unnormalised(self) -> "FrontEnd":
        """The same up to its normalisation, which `normalised` can then apply."""
        return replace(self, normalisation=())

    def normalised(self, recording: Recording) -> Recording:
        for step in self.normalisation:
            recording = normalise(recording, step)
        return recording

    def why_not_causal(self) -> str | None:
        """What keeps it from running live, with the remedy."""
        if any(step.method == "file" for step in self.normalisation):
            return (
                "the front end needs the whole file for its normalisation, so it cannot run live; "
                "use NormFeat's --method none, or sliding with --causal"
            )
        if self.detection is None or self.detection.method != "causal":
            return "the front end cannot find speech as it arrives; for live use, give EnergyDetector --method causal"
        if not self.analysis.energy or self.detection.energy_column not in (None, self.analysis.energy_column):
            return "live speech detection needs ExtractFeat's log energy; keep --energy and its own column"
        return None

    def require_causal(self) -> None:
        if reason := self.why_not_causal():
            raise InputError(reason)

    def analysis_stage(self) -> Stage:
        """Frames of samples (T, length) -> static columns (T, N + 1), of which the last is log energy."""
        return cepstral_stage(self.analysis)

    def feature_stages(self) -> list[Stage]:
        """Static columns (T, N + 1) -> features (T, D)."""
        cepstra, statics = self.analysis, self.analysis.energy_column + 1
        if isinstance(cepstra, FilterBank):
            return [stage for step in self.normalisation for stage in normalisation_stages(step, statics)]
        width = 1 << 16 if cepstra.shifted_deltas else statics * (cepstra.deltas + 1)
        columns = self.normalisation[0].columns if self.normalisation else None
        if columns and not cepstra.shifted_deltas:  # deltas that no column takes would only cost look-ahead
            cepstra = replace(cepstra, deltas=int(parse_columns(columns, width)[-1]) // statics)
        normalising = (stage for step in self.normalisation for stage in normalisation_stages(step, width))
        return [*delta_stages(cepstra), *normalising]

    def speech_stage(self) -> Stage:
        """Static columns (T, N + 1) -> speech (T,)."""
        from tradewind.frontend.causal import causal_stage

        assert self.detection is not None
        detector = causal_stage(self.detection, self.analysis.energy_column, self.analysis)
        return replace(
            detector, compute=lambda rows, wanted: detector.compute(rows, wanted) & (rows[wanted, -1] > SILENCE)
        )
