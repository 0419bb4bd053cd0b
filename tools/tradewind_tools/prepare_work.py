from dataclasses import dataclass
from pathlib import Path

from tradewind.errors import InputError
from tradewind.settings import setting
from tradewind_tools.shared.command import Tool, log
from tradewind_tools.shared.config import format_yaml
from tradewind_tools.shared.options import Common


@dataclass(frozen=True, kw_only=True)
class Options(Common):
    """Check a protocol and lay out a working folder for the recipes; `make evaluate` starts with this.

    It writes lists/, one settings file for each step, and plan.mk, touching only what has changed.

    Example:
      PrepareWork --protocol lists --cfg cfg --settings mine.yaml -o work
    """

    protocol: Path = setting("the protocol folder")
    cfg: Path | None = setting("the folder whose settings/*.yaml define the steps (default: as shipped)", None)
    settings: tuple[Path, ...] = setting("YAML files of `stage: Tool: key: value` that override those", ())
    features_from: Path | None = setting("another working folder whose features to reuse", None)
    world_from: Path | None = setting("another working folder whose worlds to reuse", None)
    output: Path = setting("the working folder", written=True)


def run(options: Options) -> None:
    from tradewind.experiment.protocol import read_protocol
    from tradewind.experiment.work import borrow, lay_out_lists
    from tradewind.io.atomic import write_if_changed
    from tradewind_tools.shared.stages import read_stages, shipped_configuration

    work, defaults = options.output, (options.cfg or shipped_configuration()) / "settings"
    if not (work / "plan.mk").exists() and any((work / name).exists() for name in ("lists", "settings")):
        raise InputError(f"{work} has lists or settings of its own, which would be overwritten; choose another WORK")
    stages = read_stages(sorted(defaults.glob("*.yaml")), options.settings)
    protocol = read_protocol(options.protocol)
    protocol.check()
    plan = {
        "FEATURES": borrow(work, "features", options.features_from),
        "WORLDS": borrow(work, "worlds", options.world_from),
        "KEYED": "yes" if protocol.trials.targets is not None else "",
    }
    write_if_changed(work / "plan.mk", "".join(f"{name} := {value}\n" for name, value in plan.items()))
    lay_out_lists(work, protocol)
    # A lender's files may be older than what was made from the last one's, so a new lender must count as a change.
    lenders = [ascii(str(path.resolve())) for path in (options.features_from, options.world_from) if path]
    for stage, steps in stages.items():
        note = f"# reusing {', '.join(lenders)}\n" if lenders and stage != "features" else ""
        for step, values in steps.items():
            write_if_changed(work / "settings" / stage / f"{step}.yaml", note + format_yaml(values))
    log.info("%s: %d models, %s trials", work, len(protocol.enrol), f"{len(protocol.trials):,}")


main = Tool("PrepareWork", Options, run)
