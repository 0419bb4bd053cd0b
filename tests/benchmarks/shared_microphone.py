"""A simulation of impostors on the owner's microphone: python tests/benchmarks/shared_microphone.py WORK SCRATCH [both]

WORK is a working folder after `make evaluate SYSTEMS="ava tchmm"`. Every test meets one model of another speaker,
drawn from its trials, and is filtered so that its long-term spectrum is that of the model's enrolment. The target
trials stay as they are, or with `both` are filtered too, so that the long-term spectrum tells nothing either way.
Prints ava's figures, and their difference from tchmm's.
"""

import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import fftconvolve, firwin2, welch

from tradewind.arrays import keyed_random
from tradewind.io.audio import read_audio, read_audio_list
from tradewind.io.lists import read_groups

RATE = 8000


def spectrum(samples):
    return welch(samples, nperseg=256)[1] + 1e-14


def filtered(samples, wanted):
    gains = np.sqrt(wanted / spectrum(samples))
    changed = fftconvolve(samples, firwin2(257, np.linspace(0, 1, len(gains)), gains), "same")
    return changed / max(1, np.abs(changed).max())


def write_protocol(lists, scratch, both):
    audio, enrolments = read_audio_list(lists / "audio.lst"), read_groups(lists / "enrol.lst")

    @cache
    def owners(model):
        return spectrum(np.concatenate([read_audio(audio[segment], RATE) for segment in enrolments[model]]))

    trials, rivals = [], {}

    def add_filtered(model, segment, label):
        path = scratch / f"{len(trials)}.wav"
        soundfile.write(path, filtered(read_audio(audio[segment], RATE), owners(model)), RATE, "FLOAT")
        trials.append((model, f"{segment}-filtered-{label}", label, path))

    for model, segment, label, *_ in map(str.split, (lists / "trials.lst").read_text().splitlines()):
        if label != "target":
            rivals.setdefault(segment, []).append(model)
        elif both:
            add_filtered(model, segment, label)
        else:
            trials.append((model, segment, label, audio[segment]))
    for segment, models in rivals.items():
        add_filtered(keyed_random(0, segment).choice(models), segment, "nontarget")
    (scratch / "audio.lst").write_text("".join(f"{segment} {path}\n" for _, segment, _, path in trials))
    (scratch / "trials.lst").write_text("".join(" ".join(trial[:3]) + "\n" for trial in trials))


def main(work, scratch, both):
    def tool(stage, command, *more):
        name, *flags = command.split()
        subprocess.run(
            [name, "--config", work / f"settings/{stage}/{name}.yaml", *flags, *more], cwd=scratch, check=True
        )

    scratch.mkdir(parents=True, exist_ok=True)
    write_protocol(work / "lists", scratch, both)
    tool("ava", "ExtractFeat --audio audio.lst -o raw.h5")
    tool("ava", "EnergyDetector --features raw.h5 -o speech.h5")
    tool("ava", "NormFeat --features raw.h5 --labels speech.h5 -o ava-feat.h5")
    tool("features", "ExtractFeat --audio audio.lst -o raw.h5")
    tool("tchmm", "NormFeat --features raw.h5 -o tchmm-feat.h5")
    for system in ("ava", "tchmm"):
        models = ("--world", work / system / "world.h5", "--models", work / system / "models.h5")
        tool(system, f"WindowTest --features {system}-feat.h5 --trials trials.lst -o {system}.h5", *models)
    tool("results", "ComputeMetrics --scores ava.h5 --against tchmm.h5 --key trials.lst")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:3]), both=sys.argv[3:] == ["both"])
