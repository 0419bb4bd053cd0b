from dataclasses import dataclass
from pathlib import Path

from tradewind.errors import InputError
from tradewind.frontend.settings import Cepstra, Detection, Normalisation
from tradewind.settings import setting
from tradewind_tools.cli.command import Tool
from tradewind_tools.cli.options import Batch


@dataclass(frozen=True, kw_only=True)
class Options(Cepstra, Batch):
    """Turn WAV, FLAC, Ogg/Opus, MP3 or SPHERE audio into MFCC features.

    Columns are the cepstra c1..cN and log energy, then their deltas, double deltas and shifted deltas.

    Examples:
      ExtractFeat --audio audio.lst -o raw.h5
      ExtractFeat --audio audio.lst --normalise -o feat.h5
    """

    audio: Path = setting("`segment path` lines; path:A or path:B chooses a channel")
    output: Path = setting("the features", written=True)
    upsample: bool = setting("accept audio whose rate is too low to fill the upper filters", False)
    normalise: bool = setting("also do what EnergyDetector and NormFeat do by default, in the same pass", False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.normalise and not self.energy:
            raise InputError("--normalise finds speech by its energy, so it cannot go with --no-energy")


def run(options: Options) -> None:
    from tradewind.batch.frontend import extract_all
    from tradewind.frontend.chain import FrontEnd
    from tradewind.io.audio import AudioFiles, read_audio_list
    from tradewind.io.features import write_features
    from tradewind.io.frontend_record import made_by
    from tradewind_tools.running.job import Job

    job, settings = Job(options), Cepstra.of(options)
    frontend = FrontEnd(settings, Detection(), (Normalisation(),)) if options.normalise else FrontEnd(settings)
    audio = AudioFiles(read_audio_list(options.audio), settings.rate, None if options.upsample else settings.least_rate)
    raw_notes = {} if options.normalise else {"energy_column": settings.energy_column if settings.energy else None}
    header = job.header(depends=made_by(frontend), frame_period=frontend.frame_period, **raw_notes)
    folder = options.output.resolve().parent
    recordings = extract_all(audio, job.shard.of(list(audio)), frontend, job.workers, job.unusable, folder)
    job.report(write_features(options.output, header, job.settled(recordings)), "recording", "analysed")


main = Tool("ExtractFeat", Options, run)
