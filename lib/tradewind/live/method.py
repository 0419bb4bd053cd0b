"""How a bundle enrols and scores. The rest of `live` knows a method only by `enrol`, `scorer` and `stages`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from tradewind.arrays import Array
from tradewind.batch.enrolment import MapAdapter
from tradewind.batch.scoring import Scorer
from tradewind.errors import InputError
from tradewind.frontend.stream import Stage
from tradewind.gmm.model import Gmm
from tradewind.gmm.settings import Adaptation
from tradewind.recording import Recording
from tradewind.tchmm.model import TcModel
from tradewind.tchmm.scoring import TcScorer
from tradewind.tchmm.settings import Tokens

Speaker: TypeAlias = Gmm


@dataclass(frozen=True)
class Method:
    """The TC-HMM: MAP adaptation, and Eq. 14 on each window."""

    world: TcModel
    adaptation: Adaptation
    tokens: Tokens

    def __post_init__(self) -> None:
        if self.world.transitions is None:
            raise InputError("the world is a TC-VQ; live scoring needs a TC-HMM, from TrainTCHMM --model hmm")

    def enrol(self, recordings: Sequence[Recording]) -> Speaker:
        return MapAdapter(self.world, self.adaptation, self.tokens)(recordings)

    def scorer(self) -> Scorer:
        """What WindowTest scores with."""
        return TcScorer(self.world)

    def stages(self, speaker: Speaker, window: int) -> list[Stage]:
        """Features (T, D) -> the score (T,) of the window that ends at each frame."""
        scorer = TcScorer(self.world)
        models, viterbi, context = (scorer.prepare(speaker), scorer.world), scorer.viterbi, self.world.context
        assert viterbi is not None

        def outputs(frames: Array, wanted: slice) -> Array:
            anchors = scorer.world.anchors(frames, np.arange(wanted.start, wanted.stop))
            return np.stack([model.of_all_states(anchors) for model in models], axis=1)

        def ratios(rows: Array) -> Array:
            starts = np.arange(len(rows) - window + 1)
            target, world = (
                viterbi.windows(own, viterbi.forward(own), starts, window)
                for own in np.ascontiguousarray(rows.swapaxes(0, 1))
            )
            return (target - world) / window

        return [Stage(outputs, context, context), window_stage(ratios, window)]


def window_stage(of_windows: Callable[[Array], Array], window: int) -> Stage:
    """From a function of rows (T, ...) with a value for each whole window: the value of the window that ends at each
    row, or NaN before the first.
    """

    def compute(rows: Array, wanted: slice) -> Array:
        values = np.full(wanted.stop - wanted.start, np.nan)
        if wanted.stop >= window:
            whole = of_windows(rows[max(0, wanted.start - window + 1) : wanted.stop])
            values[-len(whole) :] = whole
        return values

    return Stage(compute, window - 1, 0)
