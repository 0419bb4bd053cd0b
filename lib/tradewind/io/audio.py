"""Audio lists, and audio decoded in chunks at one rate."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tradewind.arrays import Array
from tradewind.errors import InputError, UnusableItem
from tradewind.io.lists import numbered_lines

SUFFIXES = frozenset({".wav", ".flac", ".ogg", ".opus", ".mp3", ".sph"})
MOST_HOURS = 12
_CHUNK = 1 << 20
_STREAMED_SIZE = 0x7FFF_0000  # a writer that cannot seek back leaves a size this large in the header


@dataclass(frozen=True)
class AudioSource:
    path: Path
    channel: int | None = None

    @classmethod
    def parse(cls, text: str, folder: Path = Path()) -> "AudioSource":
        """From `path`, or `path:A`, `path:B`, ... for one channel. A relative path starts at `folder`."""
        if match := re.fullmatch(r"(.+):([A-Za-z])", text):
            return cls(folder / match[1], ord(match[2].upper()) - ord("A"))
        return cls(folder / text)

    def __str__(self) -> str:
        return str(self.path) if self.channel is None else f"{self.path}:{chr(ord('A') + self.channel)}"


class AudioFiles(Mapping[str, Iterator[Array]]):
    """id -> its samples at one rate, in chunks."""

    def __init__(self, sources: Mapping[str, AudioSource], rate: int) -> None:
        self._sources, self._rate = sources, rate

    def __getitem__(self, name: str) -> Iterator[Array]:
        return read_chunks(self._sources[name], self._rate)

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)


def read_audio_list(path: Path) -> dict[str, AudioSource]:
    """`segment path` lines. The path is the rest of the line, relative to the list's folder."""
    sources: dict[str, AudioSource] = {}
    folder = path.absolute().parent
    for number, line in numbered_lines(path):
        name, *rest = line.split(maxsplit=1)
        if not rest:
            raise InputError(f"{path}, line {number}: expected a segment id and a path, found only {name!r}")
        if rest[0].endswith("|"):
            raise InputError(f"{path}, line {number}: commands are never run; give the audio file's path")
        if name in sources:
            raise InputError(f"{path}, line {number}: {name} is listed twice; give each segment one line")
        sources[name] = AudioSource.parse(rest[0].strip('"'), folder)
    return sources


def read_chunks(source: AudioSource, rate: int) -> Iterator[Array]:
    """Consecutive float32 chunks of one channel at `rate`. Anything wrong with the file raises UnusableItem."""
    try:
        with source.path.open("rb", buffering=0) as raw, soundfile.SoundFile(raw.fileno(), closefd=False) as file:
            _check(file, source)
            chunks = _channel_chunks(file, source)
            yield from chunks if file.samplerate == rate else resampled(chunks, file.samplerate, rate)
    except OSError as error:
        raise UnusableItem(f"{source.path}: {error.strerror}") from None
    except soundfile.LibsndfileError as error:
        raise UnusableItem(f"{source.path} cannot be decoded: {error.error_string}") from None


def read_audio(source: AudioSource, rate: int) -> Array:
    """All the samples of one channel at `rate`."""
    return np.concatenate([np.empty(0, np.float32), *read_chunks(source, rate)])


def resampled(chunks: Iterator[Array], source_rate: int, rate: int) -> Iterator[Array]:
    resampler = soxr.ResampleStream(source_rate, rate, 1, "float32")
    for chunk in chunks:
        yield resampler.resample_chunk(chunk)
    yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def _check(file: soundfile.SoundFile, source: AudioSource) -> None:
    if source.channel is None and file.channels > 1:
        raise UnusableItem(f"{source.path} has {file.channels} channels; choose one by adding :A or :B to the path")
    if (source.channel or 0) >= file.channels:
        raise UnusableItem(f"{source}: the file has only {file.channels} channel(s)")
    if _is_cut_short(file, source.path):
        raise UnusableItem(f"{source.path} is truncated: it holds less audio than it promises")
    if file.frames > MOST_HOURS * 3600 * file.samplerate:
        raise UnusableItem(f"{source.path} is longer than the limit of {MOST_HOURS} hours; cut it into segments")


def _is_cut_short(file: soundfile.SoundFile, path: Path) -> bool:
    """libsndfile reads what there is without complaint, but its log tells."""
    if file.format == "NIST":
        with path.open("rb") as raw:
            promised = re.search(rb"sample_count -i (\d+)", raw.read(1024))
        return promised is not None and int(promised[1]) > file.frames
    if file.format == "OGG":
        return file.frames > 1 << 62 or bool(re.search(r"(?i)last page lacks|junk after", file.extra_info))
    sizes = re.search(r"data : (\d+) \(should be (\d+)\)", file.extra_info)
    return sizes is not None and int(sizes[2]) < int(sizes[1]) < _STREAMED_SIZE


def _channel_chunks(file: soundfile.SoundFile, source: AudioSource) -> Iterator[Array]:
    remaining = file.frames
    while remaining and len(chunk := file.read(min(_CHUNK, remaining), "float32", always_2d=True)):
        remaining -= len(chunk)
        if file.subtype in ("FLOAT", "DOUBLE") and not np.isfinite(chunk).all():
            raise UnusableItem(f"{source.path} holds NaN or infinite samples")
        yield np.ascontiguousarray(chunk[:, source.channel or 0])
    # Without an index, an MP3's length is only an estimate.
    if remaining > (file.frames // 20 if file.format == "MP3" else 0):
        raise UnusableItem(f"{source.path} is truncated: {remaining:,} of its {file.frames:,} samples are missing")
