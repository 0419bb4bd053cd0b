"""The people in a folder or a gallery file, for identification."""

from pathlib import Path

from tradewind.batch.workers import Workers
from tradewind.errors import InputError, Unusable
from tradewind.experiment.audio_root import is_audio_name
from tradewind.experiment.folders import files_by_person
from tradewind.io.audio import AudioSource
from tradewind.io.header import is_hdf5
from tradewind.io.models import load_model
from tradewind.live.system import Enrolment
from tradewind.system.model import LEAST_SPEECH, System
from tradewind.system.scoring import Hearing, enrol_models
from tradewind.system.stored_people import StoredPeople


def read_people(system: System, path: Path, workers: Workers, unusable: Unusable) -> dict[str, Enrolment]:
    """From a folder, or from the file that MakeGallery made of one."""
    if path.is_dir():
        return _people_in(system, path, workers, unusable)
    if not is_hdf5(path):
        raise InputError(f"{path} is neither a folder of speaker/[session/]file audio or profiles, nor a gallery")
    people = load_model(path, StoredPeople)[0].people()
    system.require_own(str(path), next(iter(people.values())))
    return people


def _people_in(system: System, folder: Path, workers: Workers, unusable: Unusable) -> dict[str, Enrolment]:
    """A person is a profile or a recording under their name, or a folder of that name with a profile or recordings."""
    people, recordings = {}, {}
    for name, files in files_by_person(folder).items():
        heard = [str(path) for path in files if is_audio_name(path)]
        profiles = [path for path in files if not is_audio_name(path) and is_hdf5(path)]
        if len(profiles) + bool(heard) > 1:
            raise InputError(f"{folder} has both a profile and audio or another profile for {name}; keep one")
        if profiles:
            people[name] = Enrolment.load(profiles[0])
        elif heard:
            recordings[name] = heard
    audio = {path: AudioSource(Path(path)) for paths in recordings.values() for path in paths}
    for name, person in enrol_models(system, Hearing(system, audio), recordings, workers, unusable).items():
        if person.seconds >= LEAST_SPEECH:
            people[name] = person
        else:
            unusable.reasons[name] = f"has too little speech ({person.seconds:.1f} s)"
    unusable.settle("Fix or remove them, or pass --on-unusable skip")
    if unusable.reasons and not people:
        raise InputError(f"nobody is left; {unusable}")
    if not people:
        raise InputError(f"{folder} holds neither speaker/[session/]file audio nor profiles")
    return people
