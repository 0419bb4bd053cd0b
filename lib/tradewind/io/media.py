"""The sound of M4A, AAC, WebM and video files, decoded by FFmpeg's libraries through PyAV."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tradewind.arrays import Array
from tradewind.errors import UnusableItem
from tradewind.io.kinds import CONTAINERS

# FFmpeg is always told the container, since by its own guess a playlist could lead it to other files or hosts.
_SIGNATURES = CONTAINERS | {"aac": rb"\xff[\xf0\xf1\xf8\xf9]", "mpegts": rb"(G.{187}){4}", "flv": rb"FLV\x01"}
_SHORTFALL = 0.5  # seconds by which a whole file's sound may end before its stated length


class Streamed:
    """A decoder that goes only forwards, through chunks (n, channels) of float32."""

    subtype = "FLOAT"

    def __init__(self, chunks: Iterator[Array], rate: int, channels: int, seconds: float | None = None) -> None:
        self.samplerate, self.channels, self.seconds = rate, channels, seconds
        self._chunks, self._pending = chunks, np.empty((0, channels), np.float32)

    def read(self, frames: int, _dtype: str, always_2d: bool) -> Array:
        parts, held = [self._pending], len(self._pending)
        while held < frames and (chunk := next(self._chunks, None)) is not None:
            parts.append(chunk)
            held += len(chunk)
        wanted, self._pending = np.split(np.concatenate(parts), [frames])
        return wanted


def container_of(head: bytes) -> str | None:
    """FFmpeg's name for the container that starts so, if it is one that libsndfile cannot read."""
    return next((name for name, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)


@contextmanager
def open_media(file: BinaryIO, container: str, path: Path) -> Iterator[Streamed]:
    """The first sound track. Any fault, then or later, raises UnusableItem."""
    import av

    # Tags need not be UTF-8. PyAV 19 allows that by itself, and has dropped the option.
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    try:
        with av.open(file, "r", format=container, **lenient) as media:
            if not media.streams.audio:
                raise UnusableItem(f"{path} has no sound track")
            track: Any = media.streams.audio[0]
            frames = media.decode(track)
            if (first := next(frames, None)) is None:  # only a frame is sure of the rate and the channels
                raise UnusableItem(f"{path} is truncated or damaged: its sound track is empty")
            seconds = None if container == "aac" else _stated_seconds(media, track)  # bare AAC states none
            chunks = _samples(first, frames, seconds, path)
            yield Streamed(chunks, first.sample_rate, len(first.layout.channels), seconds)
    except av.FFmpegError as error:
        raise UnusableItem(f"{path} cannot be decoded: it is truncated or damaged ({error.strerror})") from None


def _stated_seconds(media: Any, track: Any) -> float | None:
    if track.duration:
        return float(track.duration * track.time_base)
    if stated := re.fullmatch(r"(\d+):(\d+):([\d.]+)", track.metadata.get("DURATION", "")):  # Matroska's way
        return 3600 * int(stated[1]) + 60 * int(stated[2]) + float(stated[3])
    return media.duration / 1e6 if media.duration and len(media.streams) == 1 else None


def _samples(first: Any, others: Iterator[Any], seconds: float | None, path: Path) -> Iterator[Array]:
    frame, rate, channels = first, first.sample_rate, len(first.layout.channels)
    while frame is not None:
        if (frame.sample_rate, len(frame.layout.channels)) != (rate, channels):
            raise UnusableItem(f"{path} changes its rate or its channels midway; encode it again as one stream")
        stored = frame.to_ndarray()
        yield _as_float(stored.T if frame.format.is_planar else stored.reshape(-1, channels))
        end, frame = (frame.time or 0) + frame.samples / rate, next(others, None)
    if seconds and end < seconds - _SHORTFALL:
        raise UnusableItem(f"{path} is truncated: its sound ends at {end:.1f} s of {seconds:.1f} s")


def _as_float(samples: Array) -> Array:
    if samples.dtype.kind == "f":
        return samples.astype(np.float32, copy=False)
    return samples.astype(np.float32) / 2 ** (8 * samples.itemsize - 1) - np.float32(samples.dtype.kind == "u")
