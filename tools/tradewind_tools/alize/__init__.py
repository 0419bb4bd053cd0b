"""ALIZE's way of calling: its keys and folders, translated into the library's settings and stores."""

import re
from collections.abc import Sequence

from tradewind.errors import InputError


def is_called_so(arguments: Sequence[str]) -> bool:
    """Whether the config is not named as YAML or, with no config, some key is spelt in camel case."""
    if "--help" in arguments or "--version" in arguments:
        return False
    for argument, following in zip(arguments, [*arguments[1:], ".yaml"], strict=False):
        key, joined, value = argument.partition("=")
        if key == "--config":
            return not (value if joined else following).lower().endswith((".yaml", ".yml"))
    return any(re.match(r"--[a-z]+[A-Z]", argument) for argument in arguments)


def refuse_native_call(options: object) -> None:
    """The `run` of a program that is here for ALIZE's scripts alone."""
    raise InputError("missing --config, an ALIZE config; see --help")
