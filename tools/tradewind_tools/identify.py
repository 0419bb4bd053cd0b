import json
from dataclasses import asdict, dataclass
from pathlib import Path

from tradewind.errors import count
from tradewind.settings import setting
from tradewind_tools.cli.command import Tool, log
from tradewind_tools.cli.options import Skipping


@dataclass(frozen=True, kw_only=True)
class Options(Skipping):
    """Say which of some known people is speaking in each recording, if any of them is.

    Each recording gives one line: {"file": ..., "person": ..., "ranking": [[name, llr], ...]}. The person is null for
    a stranger, and with too little speech, when the ranking is empty too.

    Example:
      Identify --people family/ voicemail/*.m4a
    """

    audio: tuple[Path, ...] = setting("the recordings; path:A or path:B chooses a channel", positional=True)
    people: Path = setting("a folder of speaker/[session/]file audio, or of profiles called NAME.h5; or a gallery")
    system: Path | None = setting("a system, as `make system` writes (default: the pretrained one)", None)
    false_accept: float = setting("the rate at which a stranger is named at all", 0.01, above=0, most=0.5)
    top: int = setting("the most people in a ranking", 10, least=1)


def run(options: Options) -> None:
    from tradewind.system.familiarity import UNFAMILIAR_ADVICE, is_unfamiliar
    from tradewind.system.people import read_people
    from tradewind.system.records import Identification
    from tradewind_tools.loading.systems import load_system, refuse_our_files
    from tradewind_tools.running.job import Job

    job, (system, _) = Job(options), load_system(options.system)
    system.required_calibration()
    refuse_our_files(options.audio)
    people = read_people(system, options.people, job.workers, job.unusable)
    gallery = system.gallery(people)

    def identify(name: str) -> Identification:
        return system.identify(name, gallery, options.false_accept, options.top)

    identified, in_doubt = 0, 0
    for name, found in job.workers.each(identify, list(map(str, options.audio)), job.unusable, "identifying", unit=1):
        line = {"file": name, **asdict(found), "ranking": [(person, round(llr, 4)) for person, llr in found.ranking]}
        print(json.dumps(line | {"familiarity": found.familiarity and round(found.familiarity, 4)}), flush=True)
        identified += 1
        in_doubt += found.person is None and is_unfamiliar(found.familiarity)
    if in_doubt:
        log.warning("for %s, %s", count(in_doubt, "file"), UNFAMILIAR_ADVICE)
    job.unusable.settle("Fix them or leave them out")
    job.report(identified, "recording", f"compared with {len(people):,} enrolled")


main = Tool("Identify", Options, run)
