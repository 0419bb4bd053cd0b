"""Settings for supervectors, their nuisance subspace and their machines."""

from dataclasses import dataclass
from typing import Literal

from tradewind.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class Expansion(Settings):
    kernel: Literal["kl", "weights", "glds"] = setting(
        "what the vectors' dot product stands for: the divergence of adapted means, that of adapted weights, "
        "or the polynomial sequence kernel",
        "kl",
    )
    relevance: float = setting("MAP relevance factor of the kl and weights kernels", 4.0, above=0)
    degree: int = setting("highest degree of the glds kernel's monomials", 3, least=1, most=3)
    unit_length: bool = setting("scale each vector to length one, so that long and short recordings compare", True)


@dataclass(frozen=True, kw_only=True)
class NuisanceTraining(Settings):
    rank: int = setting("directions of within-speaker variation to find; 0 turns NAP off", 32, least=0, most=10_000)


@dataclass(frozen=True, kw_only=True)
class Margin(Settings):
    cost: float | None = setting("libsvm's C (default: one over the vectors' mean squared length)", None, above=0)
    target_penalty: float | None = setting(
        "multiplies C for the target's vectors (default: impostors per target vector)", None, above=0
    )
