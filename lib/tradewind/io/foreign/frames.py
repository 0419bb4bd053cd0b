"""One recording's features in a file of its own: HTK, SPro 3, SPro 4, or raw float32."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError, UnusableItem
from tradewind.io.foreign.files import read_item, write_bytes
from tradewind.io.foreign.settings import FrameLayout

_ORDERS = {"<": "little-endian", ">": "big-endian"}
_HTK_UNIT = 1e-7  # seconds
_HTK_USER, _HTK_COMPRESSED = 9, 0x400
_HTK_INTEGER_KINDS = (5, 10)  # reflection coefficients and codebook indices
_SPRO_ENERGY, _SPRO_DELTAS = 1, 8
_SPRO_TEXT = re.compile(rb"<header>\r?\n.*?</header>\r?\n", re.DOTALL)
_WIDEST = 8191  # HTK counts a frame's bytes in 15 bits


class Frames(NamedTuple):
    values: Array  # (T, D) float32
    period: float | None = None  # seconds, if the file says
    flags: int = 0  # SPro's content flags


class _Reading(NamedTuple):
    """One way to take a file's header. Without a fault, the file's size bears it out."""

    layout: str
    order: str
    start: int
    frames: int
    width: int
    fault: str = ""
    period: float | None = None
    flags: int = 0
    compressed: bool = False


def read_frames(
    path: Path, layout: FrameLayout | None = None, big_endian: bool | None = None, width: int | None = None
) -> Frames:
    """A layout or byte order left as None follows from the header; raw files have none, and need `width`.

    Anything wrong with the file raises UnusableItem.
    """
    content = read_item(path)
    if layout == "raw":
        return Frames(_raw_frames(path, content, ">" if big_endian else "<", width))
    reading = _choose_reading(path, content, layout)
    if big_endian is not None and layout != "spro3" and big_endian != (reading.order == ">"):
        raise UnusableItem(f"{path} has the wrong byte order for these settings: it is {_ORDERS[reading.order]}")
    start, size, order = reading.start, reading.frames * reading.width, reading.order
    if reading.compressed:
        scale, shift = np.frombuffer(content, order + "f4", 2 * reading.width, start).reshape(2, -1)
        codes = np.frombuffer(content, order + "i2", size, start + 8 * reading.width)
        with np.errstate(all="ignore"):  # a damaged scale gives values that the screening of features refuses
            values = (codes.reshape(-1, reading.width) + shift) / scale
    else:
        values = np.frombuffer(content, order + "f4", size, start).reshape(-1, reading.width)
        _check_order(path, values)
    return Frames(values.astype(np.float32), reading.period, reading.flags)


def _choose_reading(path: Path, content: bytes, layout: str | None) -> _Reading:
    readings = [reading for parse in (_spro4, _spro3, _htk) for order in _ORDERS for reading in parse(content, order)]
    sound = [reading for reading in readings if not reading.fault]
    wanted = [reading for reading in readings if layout in (None, reading.layout)]
    if fitting := [reading for reading in wanted if not reading.fault]:
        if len(layouts := sorted({reading.layout for reading in fitting})) > 1:
            raise UnusableItem(f"{path} could be {' or '.join(layouts)}; say which with ConvertFile --format")
        return fitting[0]
    if sound:
        raise UnusableItem(f"{path} is a file of {sound[0].layout} features, not {layout}")
    if wanted:
        raise UnusableItem(f"{path} {wanted[0].fault}")
    if len(content) < 16 or content.startswith(b"<header>"):
        raise UnusableItem(f"{path} is truncated or damaged: it has no whole header")
    raise UnusableItem(
        f"{path} has no {layout or 'HTK or SPro'} header in either byte order; "
        "headerless features are read by ConvertFile --format raw --width N"
    )


def _htk(content: bytes, order: str) -> Iterator[_Reading]:
    if len(content) < 12:
        return
    frames, period, size, kind = struct.unpack_from(order + "iihH", content)
    compressed = bool(kind & _HTK_COMPRESSED)
    if frames < 4 * compressed or not 0 <= period <= 1e8 or size <= 0 or size % 2 or kind & 0x3F > 12:
        return
    spare, fault = len(content) - 12 - frames * size, ""
    if not compressed and (size % 4 or kind & 0x3F in _HTK_INTEGER_KINDS):
        fault = "is an HTK file of samples or integer codes, not of features"
    elif spare not in (0, 2):  # a checksum may trail
        cause = "is truncated" if spare < 0 else "is longer than it should be"
        fault = f"{cause}: its HTK header promises {frames:,} frames, and it holds {(len(content) - 12) // size:,}"
    width = size // (2 if compressed else 4)
    frames -= 4 * compressed  # the scales and shifts count as four frames
    yield _Reading("htk", order, 12, frames, width, fault, round(period * _HTK_UNIT, 7) or None, 0, compressed)


def _spro3(content: bytes, order: str) -> Iterator[_Reading]:
    if len(content) < 16:
        return
    kind, statics, frames, flags = struct.unpack_from(order + "4I", content)
    if kind > 6 or not 0 < statics <= _WIDEST or flags > 0xFF:
        return
    # Writers disagree about the flags, so they only bound the width, which follows from the size.
    least = statics * (2 if flags & _SPRO_DELTAS else 1)
    width, spare = divmod(len(content) - 16, 4 * frames) if frames else (least, len(content) - 16)
    fault = f"is truncated: its SPro 3 header promises {frames:,} frames, which its size does not bear out"
    yield _Reading("spro3", order, 16, frames, width, fault if spare or width < least else "", None, flags)


def _spro4(content: bytes, order: str) -> Iterator[_Reading]:
    text = _SPRO_TEXT.match(content)
    for fields in ("HQf", "HIf"):  # old 64-bit builds of SPro wrote the flags in 8 bytes
        header = struct.Struct(order + fields)
        start = (text.end() if text else 0) + header.size
        if len(content) < start:
            continue
        width, flags, rate = header.unpack_from(content, start - header.size)
        if 0 < width <= _WIDEST and flags <= 0xFF and (0.1 <= rate <= 1e6 or (text and fields == "HIf" and not rate)):
            frames, spare = divmod(len(content) - start, 4 * width)
            fault = f"is truncated: it ends within a frame of {width} SPro 4 features" if spare else ""
            yield _Reading("spro4", order, start, frames, width, fault, round(1 / rate, 7) if rate else None, flags)


def _raw_frames(path: Path, content: bytes, order: str, width: int | None) -> Array:
    if not width:
        raise InputError(f"{path}: raw features have no header, so their width must be given")
    if len(content) % (4 * width):
        raise UnusableItem(f"{path} is truncated or not {width} wide: {len(content):,} bytes are not whole frames")
    values = np.frombuffer(content, order + "f4").reshape(-1, width)
    _check_order(path, values)
    return values.astype(np.float32)


def _check_order(path: Path, values: Array) -> None:
    """Floats read in the wrong order have wild exponents."""

    def tame(sample: Array) -> bool:
        return bool(((sample == 0) | ((abs(sample) > 1e-30) & (abs(sample) < 1e12))).all())

    sample = values.ravel()[:4096]
    with np.errstate(invalid="ignore"):
        if not tame(sample) and tame(sample.byteswap()):
            raise UnusableItem(f"{path} has the wrong byte order: its values make sense only when swapped")


def write_frames(
    path: Path, values: Array, layout: FrameLayout, period: float = 0.01, flags: int = 0, spro3_kind: int = 0
) -> None:
    """Frames (T, D). HTK is written big-endian, of kind USER; the others little-endian, with SPro's `flags`."""
    frames, width = values.shape
    if layout != "raw" and width > _WIDEST:
        raise InputError(f"{path}: {layout} files hold at most {_WIDEST:,} columns, not {width:,}")
    if layout == "htk":
        header = struct.pack(">iihH", frames, round(period / _HTK_UNIT), 4 * width, _HTK_USER)
    elif layout == "spro4":
        header = b"<header>\n</header>\n" + struct.pack("<HIf", width, flags, 1 / period)
    elif layout == "spro3":
        header = struct.pack("<4I", spro3_kind, *_spro3_shape(frames, width, flags))
    else:
        header = b""
    write_bytes(path, header + values.astype(">f4" if layout == "htk" else "<f4").tobytes())


def _spro3_shape(frames: int, width: int, flags: int) -> tuple[int, int, int]:
    """Static width, frames and flags; flags that do not account for the width are dropped."""
    blocks = 1 + bool(flags & _SPRO_DELTAS) + bool(flags & 0x10)
    statics, spare = divmod(width + bool(flags & 4), blocks)  # flag 4: the static energy was removed
    statics -= flags & _SPRO_ENERGY
    return (width, frames, 0) if spare or statics < 1 else (statics, frames, flags)
