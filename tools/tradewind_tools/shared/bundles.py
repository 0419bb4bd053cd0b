"""Loading a bundle, and the front end that a file was made with."""

from pathlib import Path

from tradewind.errors import InputError
from tradewind.frontend.settings import Cepstra, Detection, Normalisation
from tradewind.io.header import Header, read_header
from tradewind.io.models import load_model
from tradewind.live.frontend import FrontEnd
from tradewind.live.system import Bundle


def load_bundle(path: Path) -> tuple[Bundle, Header]:
    header = read_header(path)
    if header.kind != Bundle.kind:
        remedy = f"{path} is of kind '{header.kind}', not a bundle; the ava recipe makes one, WORK/ava/bundle.h5"
        try:
            frontend_of(header)
        except InputError as error:
            raise InputError(f"{remedy}. Besides, {error}") from None
        raise InputError(remedy)
    return load_model(path, Bundle)


def frontend_of(header: Header) -> FrontEnd:
    """The front end that features or a world record, which must be able to run live."""
    recorded = header.depends.get("frontend", {})
    if "cepstra" not in recorded or len(recorded.get("normalisation", ())) != 1:
        raise InputError(f"{header.source} does not come from ExtractFeat and one NormFeat, as live features must")
    detection = Detection(**header.notes.get("detection") or {})
    return FrontEnd(Cepstra(**recorded["cepstra"]), detection, Normalisation(**recorded["normalisation"][0]))
