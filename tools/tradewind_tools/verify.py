import json
from dataclasses import asdict, dataclass
from pathlib import Path

from tradewind.errors import InputError
from tradewind.settings import setting
from tradewind_tools.cli.command import Tool, log
from tradewind_tools.cli.options import Filling


@dataclass(frozen=True, kw_only=True)
class Options(Filling):
    """Decide whether two recordings are of the same speaker, or score all the trials of a protocol.

    Two recordings give one line: {"llr": ..., "decision": "same" | "different" | null, ...}, where llr is a calibrated
    natural-log likelihood ratio and null means too little speech. The first may be a profile from Enrol.

    Examples:
      Verify a.wav b.m4a
      Verify --system system.h5 me.h5 call.sph:A
      Verify --system system.h5 --protocol lists -o scores.txt
    """

    audio: tuple[Path, ...] = setting("two recordings; path:A or path:B chooses a channel", (), positional=True)
    system: Path | None = setting("a system, as `make system` writes (default: the pretrained one)", None)
    false_accept: float = setting("the rate at which other people are taken for the speaker", 0.01, above=0, most=0.5)
    protocol: Path | None = setting(
        "instead of two recordings: a folder with audio.lst, trials.lst and enrol.lst", None
    )
    raw: bool = setting("write a protocol's scores as they are before calibration", False)
    output: Path | None = setting("scores: HDF5 if named .h5, else text (default: standard output)", None, written=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.audio) != (0 if self.protocol else 2):
            raise InputError("give either two recordings or --protocol; see --help")
        if self.audio and (self.output or self.raw or self.shard):
            raise InputError("-o, --raw and --shard go with --protocol; two recordings give one line, which is printed")


def run(options: Options) -> None:
    if options.protocol:
        _score_protocol(options, options.protocol)
        return
    from tradewind.system.familiarity import UNFAMILIAR_ADVICE, is_unfamiliar
    from tradewind_tools.loading.systems import load_system, recording_or_profile

    system, _ = load_system(options.system)
    enrolled, test = sorted(map(recording_or_profile, options.audio), key=lambda given: isinstance(given, Path))
    if not isinstance(test, Path):
        raise InputError("both files are profiles; one must be a recording")
    answer = asdict(system.verify(enrolled, test, options.false_accept))
    print(json.dumps({key: round(value, 6) if isinstance(value, float) else value for key, value in answer.items()}))
    if answer["decision"] == "different" and is_unfamiliar(answer["familiarity"]):
        log.warning(UNFAMILIAR_ADVICE)


def _score_protocol(options: Options, folder: Path) -> None:
    import numpy as np

    from tradewind.system.familiarity import UNFAMILIAR_ADVICE, is_unfamiliar
    from tradewind.system.scoring import score_trials
    from tradewind_tools.loading.systems import load_system, read_audio_protocol
    from tradewind_tools.running.scoring import ScoringJob

    (system, source), protocol = load_system(options.system), read_audio_protocol(folder)
    if not options.raw:
        system.required_calibration()
    job = ScoringJob(options, protocol.enrol, options.output, protocol.trials)
    header = job.header(source, calibrated=not options.raw)
    described = protocol.meta.get("speaker")
    scored = score_trials(system, protocol.audio, protocol.enrol, job.trials, job.workers, job.unusable, described)
    usable = job.scorable(scored.seconds.keys(), set(job.trials.take(np.isfinite(scored.scores)).used_ids()[1]))
    job.write((scored.scores if options.raw else scored.ratios).astype(np.float32), usable, header)
    if scored.familiarity and not options.raw and is_unfamiliar(np.median(scored.familiarity)):
        log.warning(UNFAMILIAR_ADVICE)


main = Tool("Verify", Options, run)
