"""ModelToSv, as Larcher et al. spell it."""

from dataclasses import replace

from tradewind_tools import model_to_sv

main = replace(model_to_sv.main, name="ModeToSv")
