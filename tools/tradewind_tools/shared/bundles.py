"""Loading a bundle, the front end that a file was made with, and the data that the live system is trained on."""

from collections.abc import Sequence
from pathlib import Path

from tradewind.arrays import Array
from tradewind.batch.screening import screen
from tradewind.ensemble.views import band_centres
from tradewind.errors import InputError
from tradewind.frontend.settings import Cepstra, Detection, Normalisation
from tradewind.io.features import FeatureSource, open_features
from tradewind.io.header import Header, read_header
from tradewind.io.lists import read_groups, read_segments
from tradewind.io.models import load_model
from tradewind.live.frontend import FrontEnd
from tradewind.live.system import Bundle
from tradewind_tools.shared.job import Job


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


def load_spectra(job: Job, paths: Sequence[Path], listed: Path) -> tuple[FeatureSource, dict[str, list[str]], Array]:
    """Features that hold a whole spectrum, each listed speaker's usable segments, and the centres of the bands."""
    features = open_features(paths)
    frontend = frontend_of(features.header)
    centres = band_centres(frontend.cepstra)
    if frontend.normalisation.method != "none" or frontend.normalisation.columns:
        raise InputError(f"{paths[0]} must keep all its columns as they are; make it with NormFeat --method none")
    extents = screen(features, read_segments(listed), job.workers, job.unusable)
    job.unusable.settle()
    usable = {
        name: [segment for segment in segments if segment in extents] for name, segments in read_groups(listed).items()
    }
    if not extents:
        raise InputError(f"there is no usable speech in {listed} to train on")
    return features, {name: segments for name, segments in usable.items() if segments}, centres
