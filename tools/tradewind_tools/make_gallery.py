from dataclasses import dataclass
from pathlib import Path

from tradewind.errors import InputError
from tradewind.settings import setting
from tradewind_tools.cli.command import Tool
from tradewind_tools.cli.options import Skipping


@dataclass(frozen=True, kw_only=True)
class Options(Skipping):
    """Put a folder's people into one file, so that Identify need not open or enrol each of them on every run.

    Example:
      MakeGallery --people customers/ -o customers.h5 && Identify --people customers.h5 call.wav
    """

    people: Path = setting("a folder of speaker/[session/]file audio, or of profiles called NAME.h5, or both")
    system: Path | None = setting("a system, as `make system` writes (default: the pretrained one)", None)
    output: Path = setting("the gallery, which only its owner can read", written=True)


def run(options: Options) -> None:
    from tradewind.io.models import save_model
    from tradewind.io.overwriting import require_replaceable
    from tradewind.system.people import read_people
    from tradewind.system.stored_people import StoredPeople
    from tradewind_tools.loading.systems import load_system
    from tradewind_tools.running.job import Job

    job, (system, header) = Job(options), load_system(options.system)
    if options.output.resolve().is_relative_to(options.people.resolve()):
        raise InputError(f"{options.output} would be taken for one of the people; write it outside {options.people}")
    require_replaceable(options.output, StoredPeople.kind)
    people = read_people(system, options.people, job.workers, job.unusable)
    for name, person in people.items():
        system.require_own(name, person)
    save_model(options.output, StoredPeople.of(people), job.header(header))
    job.report(len(people), "profile", "stored")


main = Tool("MakeGallery", Options, run)
