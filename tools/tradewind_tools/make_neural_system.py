from dataclasses import dataclass
from pathlib import Path

from tradewind.errors import InputError
from tradewind.neural.settings import Gathering, Running
from tradewind.settings import setting
from tradewind_tools.cli.command import Tool, log
from tradewind_tools.cli.options import Skipping


@dataclass(frozen=True, kw_only=True)
class Options(Running, Gathering, Skipping):
    """Make a system like the default one from a pretrained encoder and other people's speech. Nothing is trained.

    Each protocol gives its cohort or background; one without gives the enrolments of every second model. Thresholds
    are those of the hardest protocol.

    Example:
      MakeNeuralSystem corpus/wide corpus/phones -o system.h5
    """

    protocols: tuple[Path, ...] = setting("protocol folders, one for each population", positional=True)
    signed: bool = setting("drop the last ReLU that some exports of CAM++ add", True)
    encoder_of: Path | None = setting("instead of --model: vectors from ExtractEmbedding, whose encoder to use", None)
    credit: str | None = setting("whose speech it is, to be kept in the file", None)
    bundle: bool = setting("write only the part that runs live", False)
    output: Path = setting("the system", written=True)


def run(options: Options) -> None:
    from tradewind.experiment.protocol import read_protocol
    from tradewind.io.header import Header, read_header
    from tradewind.io.models import save_model
    from tradewind.io.overwriting import require_replaceable
    from tradewind.neural.degrading import CONDITIONS
    from tradewind.neural.encoder import Encoder
    from tradewind.neural.sampling import sample_people
    from tradewind.system.ready_made import people_in, ready_made, room_for
    from tradewind_tools.running.job import Job

    job, kind = Job(options), "bundle" if options.bundle else "system"
    require_replaceable(options.output, kind)
    people = []
    for population, folder in enumerate(options.protocols):
        if not (protocol := read_protocol(folder)).audio:
            raise InputError(f"{folder} has no audio.lst; a crowd is made from recordings")
        protocol.check()
        people += people_in(protocol, population)
    encoder = Encoder.recorded_in(read_header(options.encoder_of)) if options.encoder_of else Encoder.open(options)
    voices_each = len(CONDITIONS) + 1 if options.degraded else 1  # the higher voice is one more
    if len(people) > (room := room_for(encoder, None, voices_each)):
        log.info("a crowd has room for %d of the %d people, who are taken evenly from the lists", room, len(people))
        people = [people[place * len(people) // room] for place in range(room)]
    samples = sample_people(encoder, people, options.degraded, job.workers, job.unusable)
    system = ready_made(encoder.on_cpu(), samples)
    # The file is made to be handed on, so it keeps neither the command nor its paths.
    header = Header(notes={"credit": options.credit, "people": len(samples)})
    save_model(options.output, system.live if options.bundle else system, header, role=kind)
    job.report(len(samples), "speaker", "in the crowd")


main = Tool("MakeNeuralSystem", Options, run)
