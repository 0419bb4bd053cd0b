"""A system that can run live, the bundle that carries it to enrolment, and the profile that comes out."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self, cast

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError
from tradewind.frontend.chain import FrontEnd
from tradewind.frontend.stream import Stage
from tradewind.io.header import Header
from tradewind.io.models import load_model, save_model
from tradewind.live.resample import REACH
from tradewind.recognisers.base import Recogniser, Speaker, Streaming, WindowScoring
from tradewind.recording import Recording, decided
from tradewind.scores.lock import Evidence
from tradewind.scores.thresholds import Thresholds
from tradewind.windows import Windows

#: Seconds of audio that a decision may use after its window's last sample, and in all.
LOOK_AHEAD, MEMORY = 0.1, 2.5
#: The natural log of the mean square of speech at a usual level, -26 dB of full scale.
USUAL_LEVEL = -6.0


@dataclass(frozen=True)
class LiveSystem:
    """All that turns samples into window scores, but for the speaker."""

    frontend: FrontEnd
    recogniser: Recogniser
    windows: Windows

    def __post_init__(self) -> None:
        self.frontend.require_causal()
        if not isinstance(self.recogniser, Streaming):
            raise InputError(f"a world of kind '{self.recogniser.kind}' cannot score windows as they arrive")

    @property
    def streaming(self) -> Streaming:
        return cast(Streaming, self.recogniser)

    def scoring(self, speaker: Speaker) -> WindowScoring:
        """The recogniser's, but from the front end's static columns."""
        stages, of_windows = self.streaming.streaming(speaker, self.windows.window)
        return WindowScoring([*self.frontend.feature_stages(), *stages], of_windows)

    def speech_stages(self) -> list[Stage]:
        """Static columns -> whether the window that ends at each frame is whole and holds enough speech (T,)."""
        every_window = Windows(window=self.windows.window, min_speech=self.windows.min_speech)
        earlier = self.windows.window - 1

        def enough(speech: Array, wanted: slice) -> Array:
            whole = decided(speech[max(0, wanted.start - earlier) : wanted.stop], every_window)
            return np.concatenate((np.zeros(wanted.stop - wanted.start - len(whole), bool), whole))

        return [self.frontend.speech_stage(), Stage(enough, earlier, 0)]

    def spare_frames(self, scoring: WindowScoring) -> int:
        """The frames of look-ahead that the scoring leaves unused. Refuses a system that is past either bound."""
        period = self.frontend.frame_period
        right = sum(stage.right or 0 for stage in scoring.frame_stages)
        left = max(
            sum(stage.left or 0 for stage in scoring.frame_stages) + self.windows.window - 1,
            sum(stage.left or 0 for stage in self.speech_stages()),
        )
        ahead = right * period + REACH
        memory = REACH + left * period + self.frontend.analysis.frame_length + ahead
        if ahead > LOOK_AHEAD + 1e-9 or memory > MEMORY + 1e-9:
            raise InputError(
                f"this system looks {ahead:.3f} s ahead and uses {memory:.3f} s of audio, where live use allows "
                f"{LOOK_AHEAD} s and {MEMORY} s; shorten its window"
            )
        return int((LOOK_AHEAD - ahead) / period + 1e-9)


@dataclass(frozen=True)
class Impostor:
    """Some speech of someone whom the system was not trained on."""

    name: str
    frames: Array  # (T, D) features
    speech: Array  # (T,) bool

    @property
    def recording(self) -> Recording:
        return Recording(self.frames, self.speech)


@dataclass(frozen=True)
class WindowCalibration:
    """For a recogniser whose window scores mean the same for every owner."""

    evidence: Evidence
    thresholds: Thresholds  # of slope (score - neutral)


@dataclass(frozen=True)
class Bundle:
    """Thresholds come from the calibration if there is one, and else from scoring the impostors against each owner."""

    kind: ClassVar[str] = "bundle"
    system: LiveSystem
    impostors: tuple[Impostor, ...] = ()
    calibration: WindowCalibration | None = None


@dataclass(frozen=True)
class Guard:
    """All that an Authenticator needs."""

    system: LiveSystem
    speaker: Speaker
    threshold: float
    false_accept: float  # the rate that the threshold was set for
    evidence: Evidence
    seconds: float  # of speech, as this front end finds it
    level: float = USUAL_LEVEL  # of the owner's speech


@dataclass(frozen=True)
class Voice:
    """A person as one recogniser knows them."""

    recogniser: str  # its identity
    speaker: Speaker


@dataclass(frozen=True)
class Enrolment:
    """What Verify and Identify need of a profile. Its file can be loaded as this alone, which is quicker."""

    kind: ClassVar[str] = "profile"
    voices: tuple[Voice, ...]  # one for each of its system's members
    seconds: float  # of speech
    traits: Array | None = None  # (K,) of how that speech was recorded

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return load_model(Path(path), cls)[0]


@dataclass(frozen=True)
class Profile(Enrolment):
    """One enrolled person. With a guard it runs live, and needs no other file but any pretrained encoder's."""

    guard: Guard | None = None
    why_no_guard: str = ""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Only its owner can read the file, since it is biometric data."""
        save_model(Path(path), self, Header())

    def required_guard(self) -> Guard:
        if self.guard is None:
            raise InputError(f"this profile cannot run live: {self.why_no_guard}")
        return self.guard
