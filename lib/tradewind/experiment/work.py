"""A working folder's inputs. Each is rewritten only when its content changes, so Make redoes only what it must."""

import hashlib
from dataclasses import replace
from pathlib import Path

from tradewind.errors import InputError
from tradewind.experiment.protocol import STAGE_LISTS, Protocol, write_protocol
from tradewind.io.atomic import write_if_changed
from tradewind.io.trials import write_trials


def lay_out_lists(work: Path, protocol: Protocol) -> None:
    """Fill work/lists: a list for every stage, and `pairs.lst`, the trials without labels that the scorers read."""
    lists = work / "lists"
    stage_lists = {stage: protocol.training_list(stage) for stage in STAGE_LISTS}
    write_protocol(lists, replace(protocol, stage_lists=stage_lists))
    write_trials(lists / "pairs.lst", replace(protocol.trials, targets=None, conditions={}), keep_unchanged=True)
    write_if_changed(lists / "audio.state", _state_of_audio(protocol))


def _state_of_audio(protocol: Protocol) -> str:
    """A digest of the files' sizes and dates, so that replacing a recording under its old name redoes the features."""
    digest = hashlib.sha256()
    for source in protocol.audio.values():
        if source.path.is_file():  # ExtractFeat reports the missing ones
            status = source.path.stat()
            digest.update(f"{status.st_size} {status.st_mtime_ns}\n".encode())
    return digest.hexdigest() + "\n"


def borrow(work: Path, name: str, lender: Path | None) -> str:
    """Link another working folder as work/borrowed/NAME. Returns the folder that the recipes should read."""
    link = work / "borrowed" / name
    link.unlink(missing_ok=True)
    if lender is None or lender.resolve() == work.resolve():
        return "."
    if not (lender / "plan.mk").is_file():
        raise InputError(f"{lender} is not another experiment's working folder, so its {name} cannot be reused")
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(lender.resolve())
    return f"borrowed/{name}"
