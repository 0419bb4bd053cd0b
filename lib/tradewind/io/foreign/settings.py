"""The names of the foreign formats. Nothing here imports anything heavy, so that --help is quick."""

from typing import Literal, get_args

#: Evaluations whose lists are text with a layout of their own.
Evaluation = Literal["sre08", "sre10", "sre12", "sre16", "sre18", "sre19", "sre21", "sre24", "voxceleb"]
ListFormat = Literal[Evaluation, "kaldi", "bosaris", "sidekit"]
ListKind = Literal["trials", "key", "scores"]
FrameLayout = Literal["htk", "spro3", "spro4", "raw"]

EVALUATIONS: tuple[str, ...] = get_args(Evaluation)
FRAME_LAYOUTS: tuple[str, ...] = get_args(FrameLayout)
