"""A plain description of any of our HDF5 files."""

from pathlib import Path
from typing import Any

import h5py

from tradewind.errors import InputError
from tradewind.io.header import open_file, read_strings


def describe(path: Path) -> dict[str, Any]:
    """The header, then each array's type and shape. No large array is read."""
    file, header = open_file(path)
    arrays = {}

    def note(name: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset):
            arrays[name] = f"{'text' if node.dtype == object else node.dtype} {list(node.shape)}"

    with file:
        file.visititems(note)
        described = {"kind": header.kind, "format_version": int(file.attrs["format_version"])}
        described |= {"made_by": f"Tradewind {file.attrs['tradewind_version']}", "command": header.command}
        described |= {name: file.attrs[name].item() for name in ("window", "hop", "frame_period") if name in file.attrs}
        if "ids" in file:
            described |= {"items": len(file["ids"]), "first_ids": list(file["ids"].asstr()[:3])}
    details = {"arrays": arrays, "notes": header.notes, "depends": header.depends, "settings": header.settings}
    return described | details | {"skipped": header.skipped}


def ids_in(path: Path) -> list[str]:
    file, header = open_file(path)
    with file:
        if "ids" not in file:
            raise InputError(f"{path} is of kind '{header.kind}', which is not a collection of ids")
        return read_strings(file, "ids")
