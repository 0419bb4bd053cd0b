import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tradewind.errors import InputError
from tradewind.settings import Seeded, setting
from tradewind_tools.shared.command import Tool, log
from tradewind_tools.shared.options import Common


@dataclass(frozen=True, kw_only=True)
class Options(Seeded, Common):
    """Make an experiment of your own: a folder with lists, settings and a Makefile, ready for `make`.

    From audio laid out as speaker/[session/]file, some speakers are enrolled and tested, on different sessions where
    they have several, and the others are the background. A protocol folder's lists are taken as they are.

    Example:
      NewExperiment recordings -o my-experiment && make -C my-experiment
    """

    source: Path = setting("a folder of audio, or a protocol folder", positional=True)
    evaluated: float = setting("share of the speakers to enrol and test, up to 100 of them", 0.5, above=0, most=1)
    channel: Literal["A", "B"] | None = setting("the channel to use, if the audio has several", None)
    output: Path = setting("the new folder", written=True)


def run(options: Options) -> None:
    from tradewind.experiment.design import hold_out, protocol_of_folder
    from tradewind.experiment.protocol import read_protocol, write_protocol
    from tradewind.io.atomic import new_folder
    from tradewind_tools.shared.stages import shipped_configuration

    if not options.source.is_dir():
        raise InputError(f"{options.source} is not a folder")
    if (options.source / "trials.lst").exists():
        protocol = read_protocol(options.source)
    else:
        recordings = protocol_of_folder(options.source, options.channel and "AB".index(options.channel))
        protocol = hold_out(recordings, options.evaluated, options.seed)
    protocol.check()
    with new_folder(options.output) as folder:
        write_protocol(folder / "lists", protocol)
        if (options.source / "dev" / "trials.lst").exists():
            write_protocol(folder / "lists" / "dev", read_protocol(options.source / "dev", protocol))
        shutil.copytree(shipped_configuration(), folder / "cfg", copy_function=shutil.copyfile)
        (folder / "cfg" / "experiment.mk").rename(folder / "Makefile")
    log.info(
        "%s: %d background speakers, %d models, %s trials; run make there",
        *(options.output, len(protocol.background), len(protocol.enrol), f"{len(protocol.trials):,}"),
    )


main = Tool("NewExperiment", Options, run)
