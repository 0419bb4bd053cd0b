"""A bundle's front end: ExtractFeat, EnergyDetector and NormFeat in one, for recordings and as stages."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from tradewind.arrays import Array
from tradewind.errors import InputError
from tradewind.frontend.causal import causal_stage
from tradewind.frontend.cepstra import SILENCE, extract
from tradewind.frontend.deltas import delta_stages
from tradewind.frontend.normalise import normalisation_stages, normalise, parse_columns
from tradewind.frontend.settings import Cepstra, Detection, Normalisation
from tradewind.frontend.speech import detect_speech
from tradewind.frontend.stream import Stage
from tradewind.recording import Recording


@dataclass(frozen=True)
class FrontEnd:
    cepstra: Cepstra
    detection: Detection
    normalisation: Normalisation

    def __post_init__(self) -> None:
        if self.normalisation.method == "file":
            raise InputError(
                "the front end needs the whole file for its normalisation, so it cannot run live; "
                "use NormFeat's --method none, or sliding with --causal"
            )
        if self.detection.method != "causal":
            raise InputError(
                "the front end needs the whole file to find speech, so it cannot run live; "
                "use EnergyDetector's --method causal"
            )
        if not self.cepstra.energy or self.detection.energy_column not in (None, self.cepstra.cepstra):
            raise InputError("live speech detection needs ExtractFeat's log energy; keep --energy and its own column")

    @property
    def frame_period(self) -> float:
        return self.cepstra.hop_samples / self.cepstra.rate

    def recording(self, chunks: Iterable[Array]) -> Recording:
        """The features and speech labels of samples at the front end's rate."""
        raw = extract(chunks, self.cepstra)
        speech = detect_speech(raw, self.cepstra.cepstra, self.detection)
        return normalise(Recording(raw.frames, speech), self.normalisation)

    def feature_stages(self) -> list[Stage]:
        """Static cepstra and log energy (T, N + 1) -> features (T, D)."""
        cepstra, statics, columns = self.cepstra, self.cepstra.cepstra + 1, self.normalisation.columns
        width = 1 << 16 if cepstra.shifted_deltas else statics * (cepstra.deltas + 1)
        if columns and not cepstra.shifted_deltas:  # deltas that no column takes would only cost look-ahead
            cepstra = replace(cepstra, deltas=int(parse_columns(columns, width)[-1]) // statics)
        return [*delta_stages(cepstra), *normalisation_stages(self.normalisation, width)]

    def speech_stage(self) -> Stage:
        """Static cepstra and log energy (T, N + 1) -> speech (T,)."""
        detector = causal_stage(self.detection, self.cepstra.cepstra)
        return replace(
            detector, compute=lambda rows, wanted: detector.compute(rows, wanted) & (rows[wanted, -1] > SILENCE)
        )
