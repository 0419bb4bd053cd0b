"""Audio on a pipe, handed on as it arrives: WAV, or raw 16-bit PCM.

libsndfile is no use here: it waits for whole blocks, and believes the placeholder sizes of a piped WAV.
"""

import math
import struct
from collections.abc import Iterator
from io import BufferedIOBase

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import InputError

_INTEGER, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_CODINGS = {(_INTEGER, 1), (_INTEGER, 2), (_INTEGER, 3), (_INTEGER, 4), (_FLOAT, 4), (_FLOAT, 8)}
_PLACEHOLDER = 0x7FFF_0000  # a writer that cannot seek back leaves a size this large, or zero
_MOST_BYTES = 1 << 16
_LARGEST_CHUNK = 1 << 24  # of those before the samples
_OTHER_FORMATS = (b"fLaC", b"OggS", b"NIST", b"RIFX", b"RF64", b"FORM", b".snd", b"ID3\x03", b"ID3\x04")


class PcmStream:
    """Iterates over float32 chunks of one channel at `rate`. A sample that the stream's end cuts short is dropped."""

    def __init__(self, pipe: BufferedIOBase, name: str, rate: int | None = None, channel: int | None = None) -> None:
        self._pipe, self._name, self._channel = pipe, name, channel or 0
        self._coding, self._channels, self._width, self._size = _INTEGER, 1, 2, math.inf
        self._start = pipe.read(4)
        if self._start == b"RIFF":
            self._start, self.rate = b"", self._read_header()
            if rate not in (None, self.rate):
                raise InputError(f"{name} is WAV at {self.rate} Hz, not {rate} Hz; --rate is only for raw PCM")
        elif self._start in _OTHER_FORMATS:
            raise InputError(f"{name} is neither WAV nor raw PCM; decode it first, or give the file's path alone")
        elif rate is None:
            problem = "has no WAV header; for raw 16-bit PCM, give --rate" if self._start else "is empty"
            raise InputError(f"{name} {problem}")
        else:
            self.rate = rate
        if channel is None and self._channels > 1:
            raise InputError(f"{name} has {self._channels} channels; record one, or choose one with --channel A")
        if self._channel >= self._channels:
            raise InputError(f"{name} has only {self._channels} channel(s)")

    def __iter__(self) -> Iterator[Array]:
        pending, remaining, stride = self._start, self._size, self._channels * self._width
        while remaining and (data := self._pipe.read1(int(min(_MOST_BYTES, remaining)))):
            pending, remaining = pending + data, remaining - len(data)
            whole = len(pending) // stride * stride
            yield self._decode(np.frombuffer(pending[:whole], np.uint8).reshape(-1, self._channels, self._width))
            pending = pending[whole:]

    def _decode(self, frames: Array) -> Array:
        """Bytes (n, channels, width) -> samples (n,)."""
        samples = frames[:, self._channel]
        if self._coding == _FLOAT:
            return samples.copy().view(f"<f{self._width}")[:, 0].astype(np.float32)
        widened = np.zeros((len(samples), 4), np.uint8)
        widened[:, -self._width :] = samples ^ 0x80 if self._width == 1 else samples  # 8-bit WAV is unsigned
        return widened.view("<i4")[:, 0].astype(np.float32) / 2**31

    def _read_header(self) -> int:
        """Read up to the first sample, and return the rate."""
        self._read(8)
        layout = b""
        while (chunk := struct.unpack("<4sI", self._read(8)))[0] != b"data" and chunk[1] <= _LARGEST_CHUNK:
            content = self._read(chunk[1] + chunk[1] % 2)
            layout = content if chunk[0] == b"fmt " else layout
        if chunk[0] != b"data" or len(layout) < 16:
            raise InputError(f"{self._name} has a damaged WAV header")
        self._coding, self._channels, rate, _, _, bits = struct.unpack("<HHIIHH", layout[:16])
        if self._coding == _EXTENSIBLE:
            self._coding = int.from_bytes(layout[24:26], "little")
        self._width, self._size = (bits + 7) // 8, chunk[1] if 0 < chunk[1] < _PLACEHOLDER else math.inf
        if (self._coding, self._width) not in _CODINGS:
            raise InputError(f"{self._name} is WAV of coding {self._coding} with {bits} bits; send PCM or floats")
        return int(rate)

    def _read(self, size: int) -> bytes:
        if len(data := self._pipe.read(size)) < size:
            raise InputError(f"{self._name} ended inside its WAV header")
        return data
