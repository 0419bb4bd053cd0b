"""What every recogniser does, and the table of their kinds.

A recogniser is a frozen dataclass of a trained `world` and its settings. To add a kind, write a module with a subclass
of `FrameRecogniser` or `VectorRecogniser`, and give it a line in KINDS.
"""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self, TypeAlias, runtime_checkable

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError
from tradewind.frontend.stream import Stage
from tradewind.io.models import fingerprint
from tradewind.recording import Recording
from tradewind.windows import Windows

if TYPE_CHECKING:
    from tradewind.recognisers.parts import Parts

#: The kind of a world's file -> its recogniser, which is imported only when it is needed.
KINDS = {
    "gmm": "gmm.GmmRecogniser",
    "tchmm": "tchmm.TcRecogniser",
    "jfa": "jfa.JfaRecogniser",
    "i-vector extractor": "ivector.IvectorRecogniser",
    "svm": "svm.SvmRecogniser",
    "ensemble": "ava.AvaRecogniser",
    "encoder": "neural.NeuralRecogniser",
}

#: An enrolled speaker: the named arrays that a file of models, or a profile, stores for them.
Speaker: TypeAlias = Mapping[str, Array]


class Recogniser(ABC):
    """recording -> `observe` -> observation; observations -> `enrol` -> speaker; then `gather` and `compare`."""

    kind: ClassVar[str]
    #: The kind of file that holds its speakers.
    speakers_kind: ClassVar[str] = "speakers"
    #: On the most unfamiliar audio, a threshold moves 1 / this times as far above the usual impostor.
    least_familiarity: ClassVar[float] = 0.02
    world: Any

    @staticmethod
    def class_of(kind: str) -> type["Recogniser"]:
        if kind not in KINDS:
            raise InputError(f"there is no recogniser of kind '{kind}'; this release has {', '.join(KINDS)}")
        module, name = KINDS[kind].split(".")
        return getattr(importlib.import_module(f"{__package__}.{module}"), name)

    @classmethod
    @abstractmethod
    def assembled(cls, parts: "Parts") -> Self:
        """From the files that an experiment trained, and the settings that it used."""

    @property
    def dimension(self) -> int:
        """Of the features that it takes."""
        return self.world.dimension

    def identity(self) -> str:
        """Equal for recognisers that can score each other's speakers."""
        return fingerprint(self.world)

    def binding(self) -> dict[str, Any]:
        """What its speakers' files depend on, beyond what its world's file does."""
        return {}

    @abstractmethod
    def observe(self, recording: Recording) -> Any:
        """All that it needs of a recording."""

    @abstractmethod
    def enrol(self, observations: Sequence[Any]) -> Speaker: ...

    @abstractmethod
    def gather(self, speakers: Sequence[Speaker]) -> Any:
        """The speakers, ready to be compared with any number of tests."""

    @abstractmethod
    def compare(self, gathered: Any, observations: Sequence[Any], rows: Array | None = None) -> Array:
        """The scores (S, N) of the gathered speakers, or of those at `rows` (S,), on N observations."""

    def merged(self, earlier: Speaker, later: Speaker, share: float) -> Speaker:
        """One speaker from two enrolments, of which the later has this share of the speech."""
        return {name: values + np.float32(share) * (later[name] - values) for name, values in earlier.items()}


class FrameRecogniser(Recogniser):
    """Scores a recording's frames against each speaker in turn. It is a `batch.scoring.Scorer`."""

    #: Whether `score` can give windows.
    has_windows: ClassVar[bool] = True

    @abstractmethod
    def prepare(self, speaker: Speaker) -> Any:
        """A speaker in the form that `score` takes; it has `nbytes`."""

    @abstractmethod
    def score(self, recording: Recording, speakers: Sequence[Any], windows: Windows | None) -> tuple[Array, Array]:
        """Each speaker's score for the recording's speech (S,), and for each window (S, W); W = 0 without windows."""

    def observe(self, recording: Recording) -> Recording:
        return recording

    def gather(self, speakers: Sequence[Speaker]) -> list[Any]:
        return [self.prepare(speaker) for speaker in speakers]

    def compare(self, gathered: list[Any], observations: Sequence[Recording], rows: Array | None = None) -> Array:
        speakers = gathered if rows is None else [gathered[row] for row in rows]
        return np.column_stack([self.score(recording, speakers, None)[0] for recording in observations])


@runtime_checkable
class Embedding(Protocol):
    """A recogniser whose observation of a recording is one vector."""

    def embed(self, recording: Recording) -> Array:
        """The vector (D,) of the recording's speech."""


class WindowScoring(NamedTuple):
    """One speaker's window scores, in two steps, so that a stream pays only for the windows that it decides."""

    #: Features (T, D) -> a row for each frame.
    frame_stages: list[Stage]
    #: Those rows (T, K), and the rising rows (E,) at which whole windows end -> their scores (E,).
    of_windows: Callable[[Array, Array], Array]


@runtime_checkable
class Streaming(Protocol):
    """A recogniser that scores windows as they arrive, and as its `score` does offline."""

    #: Frames between decisions.
    hop: ClassVar[int]

    def streaming(self, speaker: Speaker, window: int) -> WindowScoring: ...

    def prepare(self, speaker: Speaker) -> Any: ...

    def score(self, recording: Recording, speakers: Sequence[Any], windows: Windows | None) -> tuple[Array, Array]: ...
