"""The front end as headers record it. Each of its tools adds its stage, and all that is made later inherits them."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tradewind.errors import InputError
from tradewind.frontend.settings import Analysis, Cepstra, Detection, FilterBank, Normalisation
from tradewind.io.header import DETECTION, Header

if TYPE_CHECKING:
    from tradewind.frontend.chain import FrontEnd

_UNDETECTED = "none"


def analysed_by(settings: Analysis) -> dict[str, Any]:
    return {"frontend": {settings.kind: asdict(settings.resolved())}, DETECTION: _UNDETECTED}


def detected_by(settings: Detection) -> dict[str, Any]:
    return {DETECTION: asdict(settings)}


def normalised_by(settings: Normalisation, features: Header, labels: Header | None) -> dict[str, Any]:
    """Labels from elsewhere record no detector, and so suit any world."""
    stages = dict(features.depends.get("frontend", {}))
    stages["normalisation"] = [*stages.get("normalisation", []), asdict(settings)]
    selecting: Mapping[str, Any] = (labels or features).depends
    return {"frontend": stages} | ({DETECTION: selecting[DETECTION]} if DETECTION in selecting else {})


def made_by(frontend: "FrontEnd") -> dict[str, Any]:
    """What the three tools would record in turn."""
    record = analysed_by(frontend.analysis) | (detected_by(frontend.detection) if frontend.detection else {})
    for step in frontend.normalisation:
        record = normalised_by(step, Header(depends=record), None)
    return record


def frontend_of(header: Header) -> "FrontEnd":
    """The front end of these features, or of those that a model was trained on."""
    from tradewind.frontend.chain import FrontEnd

    stages = header.depends.get("frontend", {})
    analyses = [cls(**stages[cls.kind]) for cls in (Cepstra, FilterBank) if cls.kind in stages]
    if not analyses:
        raise InputError(f"{header.source} does not come from ExtractFeat, so new audio cannot be analysed to match")
    detection = header.depends.get(DETECTION, {})  # where the labels came from elsewhere, the default stands in
    return FrontEnd(
        analyses[0],
        None if detection == _UNDETECTED else Detection(**detection),
        tuple(Normalisation(**step) for step in stages.get("normalisation", ())),
    )
