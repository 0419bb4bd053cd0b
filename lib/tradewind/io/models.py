"""Models and statistics on disk. Any frozen dataclass of arrays with a `kind` is stored by its fields.

The caller names the class to load, and its annotations say how to read each field: a file chooses no code.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import h5py
import numpy as np

from tradewind.errors import InputError
from tradewind.io.header import Header, creating, open_file
from tradewind.io.migrations import current_layout

Model = TypeVar("Model")


def save_model(path: Path, model: Any, header: Header | None = None, role: str | None = None) -> None:
    """Write a model. With a `role` such as "world", its fingerprint goes in the header's `depends` under that name."""
    header = replace(header or Header(), kind=model.kind)
    if role:
        header = replace(header, depends={**header.depends, role: fingerprint(model)})
    with creating(path, header) as file:
        for name, value in _leaves(model):
            if not isinstance(value, str) and not np.isfinite(value).all():
                raise InputError(f"{path} was not written: its {name} are not finite. Check the training data.")
            file[name] = value


def load_model(path: Path, *classes: type[Model]) -> tuple[Model, Header]:
    """The model in a file, which must be of one of these classes, and its header."""
    by_kind = {cls.kind: cls for cls in classes}  # type: ignore[attr-defined]
    file, header = open_file(path, *by_kind)
    with file:
        try:
            return _read(current_layout(file), by_kind[header.kind]), header
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged ({error}); make it again") from None


def fingerprint(model: Any) -> str:
    """A digest of the model's values."""
    digest = hashlib.sha256()
    for name, value in _leaves(model):
        digest.update(name.encode())
        digest.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()[:16]


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if is_dataclass(value):
        for spec in fields(value):
            yield from _leaves(getattr(value, spec.name), f"{name}/{spec.name}".lstrip("/"))
    elif isinstance(value, tuple):
        for index, member in enumerate(value):
            yield from _leaves(member, f"{name}/{index}")
    elif value is not None:
        yield name, value


def _read(node: Any, hint: Any) -> Any:
    if isinstance(node, h5py.Dataset):
        value = node[()]
        if isinstance(value, bytes):
            return value.decode()
        if not np.isfinite(value).all():
            raise ValueError(f"{node.name} is not finite")
        return value if node.ndim else value.item()
    if not isinstance(node, Mapping):  # a value that a migration supplies
        return node
    if type(None) in get_args(hint):
        hint = get_args(hint)[0]
    if not isinstance(hint, type) or not is_dataclass(hint):  # tuple[member, ...]
        return tuple(_read(node[str(index)], get_args(hint)[0]) for index in range(len(node)))
    hints = get_type_hints(hint)
    values = {}
    for name in (spec.name for spec in fields(hint)):
        if name in node:
            values[name] = _read(node[name], hints[name])
        elif type(None) in get_args(hints[name]):  # None and () leave nothing in the file
            values[name] = None
        elif get_origin(hints[name]) is tuple or is_dataclass(hints[name]):
            values[name] = _read({}, hints[name])
    return hint(**values)
