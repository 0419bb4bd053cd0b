"""Small files that hold one item each, and are read and written whole."""

from pathlib import Path

from tradewind.errors import UnusableItem
from tradewind.io.atomic import replacing


def read_item(path: Path) -> bytes:
    """A missing file makes its item unusable, so that a job reports all such files together."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnusableItem(f"{path}: {error.strerror}") from None


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)
