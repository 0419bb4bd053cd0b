"""Settings that document and check themselves.

A method's settings are one frozen dataclass. Its tool's options inherit from it, so a default is written once and
serves Python, the flags, the YAML keys and the help. Modules of settings import nothing heavy.
"""

import math
from dataclasses import MISSING, Field, dataclass, field, fields
from typing import Any, Literal, Self, get_args, get_origin

from tradewind.errors import InputError


def setting(
    text: str,
    default: Any = MISSING,
    *,
    least: float | None = None,
    above: float | None = None,
    most: float | None = None,
    positional: bool = False,
    written: bool = False,
) -> Any:
    """A field with its help text and bounds; required if it has no default. `written` marks an output path."""
    bounds = {"least": least, "above": above, "most": most}
    return field(default=default, metadata={"help": text, "positional": positional, "written": written, **bounds})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Checks each field against its bounds and choices. Subclasses add rules that span fields."""

    def __post_init__(self) -> None:
        for spec in fields(self):
            value, name = getattr(self, spec.name), spec.name.replace("_", "-")
            if get_origin(spec.type) is Literal and value not in get_args(spec.type):
                raise InputError(f"{name} is {value!r}; choose from {', '.join(map(str, get_args(spec.type)))}")
            check_bounds(spec, value, name)

    @classmethod
    def of(cls, wider: "Settings") -> Self:
        """These settings alone, out of options that inherit from them."""
        return cls(**{spec.name: getattr(wider, spec.name) for spec in fields(cls)})


def check_bounds(spec: Field[Any], value: Any, name: str) -> None:
    """Refuse a number that is outside its setting's bounds."""
    if not isinstance(value, int | float):
        return
    least, above, most = map(spec.metadata.get, ("least", "above", "most"))
    if not math.isfinite(value):
        raise InputError(f"{name} is {value}; it must be a finite number")
    if least is not None and value < least:
        raise InputError(f"{name} is {value}; it must be at least {least:,}")
    if above is not None and value <= above:
        raise InputError(f"{name} is {value}; it must be above {above:,}")
    if most is not None and value > most:
        raise InputError(f"{name} is {value}; it must be at most {most:,}")


@dataclass(frozen=True, kw_only=True)
class Seeded(Settings):
    seed: int = setting("seed of every random draw", 0, least=0)
