"""The benchmark. It times whole processes and writes each result into the table in docs/speed.md."""

import argparse
import os
import shutil
from contextlib import chdir
from pathlib import Path

import executables
import peers
import scale
from inputs import lay_out
from measure import record

SECTIONS = {
    "kaldi": peers.beside_kaldi,
    "alize": peers.beside_alize,
    "tools": executables.every_executable,
    "live": executables.live_tools,
    "growth": scale.growth,
    "trials": scale.nist_trials,
    "variability": scale.nist_variability,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "--data", type=Path, required=True, help="a protocol of ten hours or so, such as LibriSpeech's cross"
)
parser.add_argument("--work", type=Path, required=True, help="a folder for the inputs, which later runs reuse")
parser.add_argument("--page", type=Path, default=Path(__file__).parents[2] / "docs/speed.md")
parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"among {', '.join(SECTIONS)} (default: all)")

if __name__ == "__main__":
    options = parser.parse_args()
    sections, data, page = options.sections or list(SECTIONS), options.data.resolve(), options.page.resolve()
    if unknown := set(sections) - SECTIONS.keys():
        parser.error(f"no section is called {unknown.pop()}")
    if "kaldi" in sections and not shutil.which("gmm-gselect"):
        parser.error("Kaldi is not on PATH; install it from conda-forge, or name other sections")
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # either would hold both sides to slower kernels
        os.environ.pop(name, None)
    options.work.mkdir(parents=True, exist_ok=True)
    with chdir(options.work):
        lay_out(data)
        for section in sections:
            for row in SECTIONS[section]():
                print(row, flush=True)
                record(page, row)
