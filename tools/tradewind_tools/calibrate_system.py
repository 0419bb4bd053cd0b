from dataclasses import dataclass, replace
from pathlib import Path

from tradewind.errors import InputError
from tradewind.settings import setting
from tradewind_tools.cli.command import Tool
from tradewind_tools.cli.options import Skipping


@dataclass(frozen=True, kw_only=True)
class Options(Skipping):
    """Give a system its likelihood ratios and thresholds, from labelled trials of speakers whom it has not met.

    They hold for recordings like these, so calibrate again on a protocol of your own when the audio changes.

    Examples:
      CalibrateSystem --system system.h5 --protocol our-calls -o ours.h5
      CalibrateSystem --system uncalibrated.h5 --twin dev/uncalibrated.h5 --protocol lists/dev -o system.h5
    """

    system: Path = setting("the system")
    protocol: Path = setting("a folder with audio.lst, enrol.lst and labelled trials.lst")
    twin: Path | None = setting("if the system has met those speakers: one trained alike without them", None)
    unchecked: bool = setting("go on though the tests have the ids of the system's background", False)
    output: Path = setting("the calibrated system", written=True)


def run(options: Options) -> None:
    from tradewind.io.models import save_model
    from tradewind.io.overwriting import require_replaceable
    from tradewind.system.fitting import fit_calibration, require_unmet
    from tradewind_tools.loading.systems import load_system, read_audio_protocol
    from tradewind_tools.running.job import Job

    job, (system, header), protocol = Job(options), load_system(options.system), read_audio_protocol(options.protocol)
    require_replaceable(options.output, system.kind)
    twin = load_system(options.twin)[0] if options.twin else system
    if [(m.frontend, m.recogniser.kind) for m in twin.members] != [
        (m.frontend, m.recogniser.kind) for m in system.members
    ]:
        raise InputError(f"{options.twin} is another kind of system than {options.system}, or has another front end")
    if not options.unchecked:
        require_unmet(twin, protocol)
    calibrated = replace(system, calibration=fit_calibration(twin, protocol, job.workers, job.unusable))
    save_model(options.output, calibrated, job.header(header), role="system")
    job.report(len(protocol.key or protocol.trials), "trial", "used")


main = Tool("CalibrateSystem", Options, run)
