"""ALIZE's mixtures (RAW, XML) and matrices (DB, DT)."""

import re
import shutil
import struct
import tempfile
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import UnusableItem
from tradewind.gmm.model import Gmm
from tradewind.io.atomic import replacing
from tradewind.io.foreign.files import Content, map_item, read_item, write_bytes

MixtureLayout = Literal["raw", "xml"]
MatrixLayout = Literal["db", "dt"]


def read_mixture(path: Path, layout: MixtureLayout | None = None, big_endian: bool = False) -> Gmm:
    """None takes the layout from the content. Anything wrong with the file raises UnusableItem."""
    content = read_item(path)
    is_xml = b"<MixtureG" in content[:256]
    if layout and is_xml != (layout == "xml"):
        raise UnusableItem(f"{path} is {'an' if is_xml else 'not an'} XML mixture, but the format given is {layout}")
    with np.errstate(all="ignore"):
        gmm = _xml_mixture(path, content) if is_xml else _raw_mixture(path, content, ">" if big_endian else "<")
    finite = all(np.isfinite(values).all() for values in (gmm.weights, gmm.means, gmm.variances))
    if not (finite and gmm.variances.min() > 0 and gmm.weights.min() >= 0 and gmm.weights.sum() > 0):
        raise UnusableItem(f"{path} is damaged: it has a weight, mean or variance that is negative or not finite")
    return gmm


def _raw_mixture(path: Path, content: bytes, order: str) -> Gmm:
    components, dimension = _shape(path, content, order, lambda count, width: count * (25 + 16 * width), exact=False)
    rows, start = [], 8 + 8 * components
    for _ in range(components):
        start += 17  # two constants that follow from the variances, then a flag
        start += 8 * dimension * (content[start - 1 : start] == b"\1")  # variances, as well as their inverses
        rows.append(content[start : start + 16 * dimension])
        start += 16 * dimension
    if start != len(content):
        raise UnusableItem(f"{path} is truncated or damaged: it has {len(content):,} bytes where {start:,} are due")
    values = np.frombuffer(b"".join(rows), order + "f8").reshape(components, 2, dimension).astype(float)
    weights = np.frombuffer(content, order + "f8", components, 8).astype(float)
    return Gmm(weights, values[:, 1].copy(), 1 / values[:, 0])


def _xml_mixture(path: Path, content: bytes) -> Gmm:
    def column(parent: ElementTree.Element, tag: str) -> Array:
        elements = sorted(parent.iter(tag), key=lambda element: int(element.attrib["i"]))
        return np.array([float(element.text or "") for element in elements])

    try:
        root = ElementTree.fromstring(content)
        if root.tag != "MixtureGD":
            raise UnusableItem(f"{path} holds a {root.tag}; only diagonal mixtures (MixtureGD) are read")
        shape = int(root.attrib["distribCount"]), int(root.attrib["vectSize"])
        parts = sorted(root.iter("DistribGD"), key=lambda element: int(element.attrib["i"]))
        means = np.array([column(part, "mean") for part in parts])
        variances = np.array(
            [column(part, "cov") if part.find("covInv") is None else 1 / column(part, "covInv") for part in parts]
        )
        weights = np.array([float(part.attrib["weight"]) for part in parts])
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise UnusableItem(f"{path} is truncated or is not an XML mixture: {error}") from None
    if means.shape != shape or variances.shape != shape:
        raise UnusableItem(f"{path} promises {shape[0]:,} components of {shape[1]:,} dimensions, and holds others")
    return Gmm(weights, means, variances)


def write_mixture(path: Path, gmm: Gmm, layout: MixtureLayout = "raw", name: str = "#1") -> None:
    """With each component's determinant and normalising constant, which ALIZE uses as stored."""
    with np.errstate(over="ignore", under="ignore"):
        determinants = np.exp(np.log(gmm.variances, dtype=float).sum(axis=1))
    constants = (2 * np.pi) ** (-gmm.dimension / 2) / np.sqrt(np.maximum(determinants, 1e-200))
    vector = ("<f8", (gmm.dimension,))
    records = np.zeros(
        gmm.components, [("cst", "<f8"), ("det", "<f8"), ("flag", "u1"), ("covInv", *vector), ("mean", *vector)]
    )
    records["cst"], records["det"] = constants, determinants
    records["covInv"], records["mean"] = 1 / gmm.variances.astype(float), gmm.means
    if layout == "raw":
        content = struct.pack("<II", *gmm.means.shape) + gmm.weights.astype("<f8").tobytes() + records.tobytes()
    else:
        content = _as_xml(gmm.weights, records, name).encode()
    write_bytes(path, content)


def _as_xml(weights: Array, records: Array, name: str) -> str:
    components, dimension = records["mean"].shape
    lines = [f'<MixtureGD version="1" id="{escape(name)}" distribCount="{components}" vectSize="{dimension}">']
    for index, (weight, record) in enumerate(zip(weights.tolist(), records, strict=True)):
        lines.append(f'\t<DistribGD i="{index}" weight="{weight}" cst="{record["cst"]}" det="{record["det"]}">')
        for tag in ("covInv", "mean"):
            lines += [f'\t\t<{tag} i="{i}">{value}</{tag}>' for i, value in enumerate(record[tag].tolist())]
        lines.append("\t</DistribGD>")
    return "\n".join([*lines, "</MixtureGD>\n"])


def read_matrix(path: Path, layout: MatrixLayout | None = None) -> Array:
    """(rows, columns) float64. None takes the layout from the content. A fault raises UnusableItem."""
    content = map_item(path)
    text = re.match(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)\s", content)
    if layout and bool(text) != (layout == "dt"):
        raise UnusableItem(f"{path} is {'a' if text else 'not a'} text (DT) matrix, but the format given is {layout}")
    if text:
        shape = int(text[1]), int(text[2])
        try:
            values = np.array(bytes(content[text.end() :]).split(), float)
        except ValueError as error:
            raise UnusableItem(f"{path} is not a DT matrix: {error}") from None
        if len(values) != shape[0] * shape[1]:
            cause = "is truncated" if len(values) < shape[0] * shape[1] else "is damaged"
            raise UnusableItem(f"{path} {cause}: it promises {shape[0]} x {shape[1]} values, and holds {len(values):,}")
    else:
        shape = _shape(path, content, "<", lambda rows, columns: 8 * rows * columns, exact=True)
        values = np.frombuffer(content, "<f8", offset=8)
    if values.size and not np.isfinite([values.min(), values.max()]).all():
        raise UnusableItem(f"{path} holds NaN or infinite values")
    return values.reshape(shape)


def write_matrix(path: Path, matrix: Array, layout: MatrixLayout = "db") -> None:
    """A vector is written as one row."""
    write_rows(path, np.atleast_2d(matrix), layout)


def write_rows(path: Path, rows: Iterable[Array], layout: MatrixLayout = "db") -> None:
    """A matrix too large to hold, row by row."""
    # The shape comes first and is known last. DB's takes 8 bytes, which are left free; DT's rows wait in `text`.
    with (
        replacing(path) as temporary,
        tempfile.TemporaryFile(dir=temporary.parent) as text,
        temporary.open("wb") as file,
    ):
        shape = (0, 0)
        file.seek(8 * (layout == "db"))
        for row in rows:
            shape = (shape[0] + 1, row.size)
            values = row.astype("<f8", copy=False).ravel()
            if layout == "db":
                file.write(values.tobytes())
            else:
                text.write(" ".join(map(str, values.tolist())).encode() + b"\n")
        file.seek(0)
        file.write(struct.pack("<II", *shape) if layout == "db" else b"%d %d\n" % shape)
        text.seek(0)
        shutil.copyfileobj(text, file)


def _shape(
    path: Path, content: Content, order: str, size_of: Callable[[int, int], int], exact: bool
) -> tuple[int, int]:
    """The two counts that open a binary file, which the bytes after them must bear out."""
    if len(content) < 8:
        raise UnusableItem(f"{path} is truncated: it has no whole header")
    held = len(content) - 8
    shape, swapped = (struct.unpack_from(sign + "II", content) for sign in (order, ">" if order == "<" else "<"))
    if size_of(*shape) == held or (not exact and all(shape) and size_of(*shape) < held):
        return shape[0], shape[1]
    if size_of(*swapped) == held:
        raise UnusableItem(f"{path} has the wrong byte order: it is {'big' if order == '<' else 'little'}-endian")
    raise UnusableItem(
        f"{path} is {'truncated' if size_of(*shape) > held else 'damaged'} or of another format: its header promises "
        f"{shape[0]:,} x {shape[1]:,} values in {size_of(*shape):,} bytes, and {held:,} follow"
    )
