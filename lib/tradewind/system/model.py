"""The system: one object, and one file, that verifies, identifies and enrols."""

import operator
import os
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from tradewind.arrays import Array
from tradewind.batch.workers import Workers
from tradewind.errors import NO_SPEECH, InputError, Unusable, UnusableItem
from tradewind.frontend.traits import TRAIT_COUNT, traits_of
from tradewind.io.header import Header, is_hdf5
from tradewind.io.models import load_model, save_model
from tradewind.io.samples import Audio, analysed, is_audio, name_of
from tradewind.live.settings import Enrolling
from tradewind.live.system import Bundle, Enrolment, Profile, Voice
from tradewind.recognisers.base import Embedding
from tradewind.scores.calibration import Calibration
from tradewind.system.calibration import LengthCalibration
from tradewind.system.member import Member
from tradewind.system.pair_calibration import PairCalibration
from tradewind.system.records import Gallery, Heard, Identification, Verification

#: The system that ships with the package.
DEFAULT_SYSTEM = Path(__file__).with_name("default.h5")
#: Seconds of speech on each side, below which there is no decision.
LEAST_SPEECH = 0.6


@dataclass(frozen=True)
class System:
    """It never changes, so any number of threads may use it at once."""

    kind: ClassVar[str] = "system"
    members: tuple[Member, ...]
    fusion: Calibration | None = None  # of the members' scores into one
    calibration: LengthCalibration | PairCalibration | None = None
    live: Bundle | None = None
    met: str | None = None  # MakeSystem's cohort list, by default the background: a segment id a line

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(Path(path), self, Header())

    def verify(self, enrolled: Audio | Enrolment, test: Audio, false_accept: float = 0.01) -> Verification:
        """Whether the test is of the same speaker as a recording or a profile.

        `false_accept` is the rate at which other people are taken for that speaker.
        """
        calibration = self.required_calibration()
        if isinstance(enrolled, str | os.PathLike) and is_hdf5(Path(enrolled)):
            enrolled = Enrolment.load(enrolled)
        if isinstance(enrolled, Enrolment):
            heard = self.hear(test)
        else:
            with ThreadPoolExecutor(2) as pool:
                first, heard = pool.map(self.hear, (enrolled, test))
            enrolled = self.enrolment([first]) if first.observations else Enrolment((), 0.0)
        seconds = round(enrolled.seconds, 2), round(heard.seconds, 2)
        if min(seconds) < LEAST_SPEECH:
            return Verification(None, None, None, None, seconds)
        gallery = self.gallery({"the profile": enrolled})
        scores = self.scores(gallery, heard)
        llr = float(calibration.ratios(scores, gallery, heard)[0])
        threshold = float(calibration.thresholds(false_accept, gallery, heard)[0])
        decision: Literal["same", "different"] = "same" if llr >= threshold else "different"
        familiarity = _single(calibration.familiarity(gallery, heard))
        return Verification(llr, decision, threshold, float(scores[0]), seconds, familiarity)

    def identify(
        self,
        audio: Audio,
        people: Mapping[str, Enrolment] | Gallery,
        false_accept: float = 0.01,
        top: int | None = None,
    ) -> Identification:
        """Which of these people is speaking, if any. `false_accept` is the rate at which a stranger is named at all.

        To identify many recordings among the same people, pass their `gallery`. `top` shortens the ranking.
        """
        if isinstance(people, str | os.PathLike):
            raise InputError(f"the people are given as a path; give system.open_gallery({os.fspath(people)!r})")
        calibration, heard = self.required_calibration(), self.hear(audio)
        gallery = people if isinstance(people, Gallery) else self._remembered_gallery(people)
        if not 0 < false_accept <= 0.5:
            raise InputError(f"false-accept is {false_accept}; give a share above 0 and at most 0.5, such as 0.01")
        if heard.seconds < LEAST_SPEECH:
            return Identification(None, [], round(heard.seconds, 2))
        ratios = calibration.ratios(self.scores(gallery, heard), gallery, heard)
        thresholds = calibration.thresholds(false_accept / len(ratios), gallery, heard)  # each person is a chance
        order = np.argsort(-ratios)[:top]
        ranking = [(gallery.names[row], llr) for row, llr in zip(order.tolist(), ratios[order].tolist(), strict=True)]
        named = ratios[order[0]] >= thresholds[order[0]]
        familiarity = _single(calibration.familiarity(gallery, heard, order[:1]))
        return Identification(ranking[0][0] if named else None, ranking, round(heard.seconds, 2), familiarity)

    def embed(self, audio: Audio) -> Array:
        """The vector (D,) of a recording, before the back end."""
        for member in self.members:
            if isinstance(member.recogniser, Embedding):
                recording = analysed(audio, member.frontend)
                if not recording.speech.any():
                    raise UnusableItem(f"{name_of(audio)} {NO_SPEECH}")
                return member.recogniser.embed(recording)
        raise InputError(f"a system of kind '{self.members[0].recogniser.kind}' scores frames, and makes no vectors")

    def enrol(self, audio: Audio | Sequence[Audio], false_accept: float = 0.01, live: bool = True) -> Profile:
        """A profile from one person's recordings. Where the system and the speech allow, it can also run live.

        `false_accept` is for live windows. `live=False` saves the time that their threshold takes.
        """
        from tradewind.system.enrolling import profile_of

        return profile_of(self, _listed(audio), Enrolling(false_accept=false_accept), live)

    def update(self, profile: Profile, audio: Audio | Sequence[Audio]) -> Profile:
        """The profile with more of its owner's speech, such as another day's."""
        from tradewind.system.enrolling import updated

        return updated(self, profile, _listed(audio))

    def hear(self, audio: Audio) -> Heard:
        recordings, traits = {}, None
        for frontend in dict.fromkeys(member.frontend for member in self.members):
            features = analysed(audio, frontend.unnormalised)
            if not features.speech.any():
                return Heard(0.0, ())
            if traits is None:  # the first member's
                traits = traits_of(features, frontend.analysis)
            recordings[frontend] = frontend.normalised(features)
        seconds = min(int(own.speech.sum()) * frontend.frame_period for frontend, own in recordings.items())
        observations = (member.recogniser.observe(recordings[member.frontend]) for member in self.members)
        try:
            return Heard(seconds, tuple(observations), traits)
        except UnusableItem:  # too little for a recogniser to work on
            return Heard(0.0, ())

    def enrolment(self, recordings: Sequence[Heard]) -> Enrolment:
        """One person, from recordings that all have speech."""
        voices = (
            Voice(member.identity, member.recogniser.enrol([heard.observations[index] for heard in recordings]))
            for index, member in enumerate(self.members)
        )
        seconds = [heard.seconds for heard in recordings]
        traits = np.average(np.array([heard.traits for heard in recordings]), axis=0, weights=seconds)
        return Enrolment(tuple(voices), sum(seconds), traits)

    def require_own(self, name: str, person: Enrolment) -> None:
        if not isinstance(person, Enrolment):
            raise InputError(f"{name} is given as {type(person).__name__}; give a profile, from enrol or Profile.load")
        if [voice.recogniser for voice in person.voices] != [member.identity for member in self.members]:
            raise InputError(f"{name} was not enrolled with this system; use the one that enrolled it, or enrol again")

    def gallery(
        self, people: Mapping[str, Enrolment], own: Sequence[Sequence[Collection[int]] | None] | None = None
    ) -> Gallery:
        """People, ready for any number of recordings. `own` gives each member their places in its cohort."""
        if not people:
            raise InputError("nobody is enrolled; give at least one person")
        for name, person in people.items():
            self.require_own(name, person)
        members = (
            member.claimed([person.voices[index].speaker for person in people.values()], own[index] if own else None)
            for index, member in enumerate(self.members)
        )
        seconds, unknown = np.array([person.seconds for person in people.values()]), np.full(TRAIT_COUNT, np.nan)
        traits = np.array([unknown if person.traits is None else person.traits for person in people.values()])
        return Gallery(list(people), seconds, tuple(members), traits)

    def open_gallery(self, path: str | os.PathLike[str]) -> Gallery:
        """The people in a file from MakeGallery, or in a folder such as Identify takes."""
        from tradewind.system.people import read_people

        return self.gallery(read_people(self, Path(path), Workers(), Unusable()))

    def scores(self, gallery: Gallery, test: Heard, rows: Array | None = None) -> Array:
        """The scores (S,) before calibration, of the gallery's people or of those at `rows`."""
        sides = zip(self.members, gallery.members, test.observations, strict=True)
        scores = [
            np.asarray(member.scores(claimed, observation, rows), float) for member, claimed, observation in sides
        ]
        return self.fusion.apply(scores) if self.fusion else scores[0]

    def required_calibration(self) -> LengthCalibration:
        if self.calibration is None:
            raise InputError("this system is not calibrated, so it cannot decide; CalibrateSystem makes one that is")
        return self.calibration

    def _remembered_gallery(self, people: Mapping[str, Enrolment]) -> Gallery:
        """Callers pass the same people again and again, and measuring them against the cohort is the main cost."""
        names, profiles = list(people), list(people.values())
        last = vars(self).get("_last_gallery")
        if last is None or last[0].names != names or not all(map(operator.is_, last[1], profiles)):
            vars(self)["_last_gallery"] = last = self.gallery(people), profiles
        return last[0]


def load(path: str | os.PathLike[str] | None = None) -> System:
    """The system in a file, or else the default one."""
    return load_model(Path(path or DEFAULT_SYSTEM), System)[0]


def _single(values: Array | None) -> float | None:
    return None if values is None else float(values[0])


def _listed(audio: Audio | Sequence[Audio]) -> list[Audio]:
    return [audio] if is_audio(audio) or isinstance(audio, np.ndarray) else list(audio)  # type: ignore[arg-type,list-item]
