"""Trained systems in use, through the executables, Make and Python: on one file (Small) and on many (Large)."""

import os
import shlex
import shutil
import sys
import time
from contextlib import chdir
from pathlib import Path

import soundfile

import tradewind
from inputs import make, write_lines
from measure import Row, best_of, timed
from tradewind.io.audio import read_audio_list
from tradewind.io.lists import read_groups
from tradewind.io.trials import read_trials

_FILES, _MODELS, _CROWD = 60, 10, 10_000


def in_use():
    build = make("WORK=trained SYSTEMS=ivector system")
    timed(build)  # the training is not the point, and later runs find it done
    for name in ("system.h5", "uncalibrated.h5"):
        Path("trained/ivector", name).unlink()
    yield Row("`make system` after training, i-vectors", timed(build))
    yield from _rows("i-vectors", Path("trained/ivector/system.h5").absolute())
    yield _long_recording()
    with chdir("wide"):
        yield from _rows("pretrained", None)
        embed = "ExtractEmbedding --audio sample/{}.lst -o sample/vectors.h5"
        yield Row("ExtractEmbedding", timed(embed.format("tests")), small=best_of(2, embed.format("one")))


def _sample():
    """Write a small protocol in sample/. Returns its test files, and one model's whole enrolment."""
    audio, segments = read_audio_list(Path("audio.lst")), read_trials(Path("trials.lst")).segment_ids
    models, tests = list(read_groups(Path("enrol.lst")).items())[:_MODELS], segments[:: len(segments) // _FILES or 1]
    tests = tests[:_FILES]
    shutil.rmtree("sample", ignore_errors=True)
    Path("sample").mkdir()
    for name, ids in (("audio", [*tests, *(own[0] for _, own in models)]), ("tests", tests), ("one", tests[:1])):
        write_lines(f"sample/{name}.lst", (f"{segment} {audio[segment]}" for segment in ids))
    write_lines("sample/enrol.lst", (f"{model} {own[0]}" for model, own in models))
    write_lines("sample/trials.lst", (f"{model} {test}" for model, _ in models for test in tests))
    return ([str(audio[segment].path) for segment in ids] for ids in (tests, models[0][1]))


def _rows(name, path):
    files, enrolment = _sample()
    system, chosen = tradewind.load(path), f"--system {shlex.quote(str(path))}" if path else ""

    def row(work, command, one, many):
        return Row(f"{work}, {name}", timed(f"{command} {many}"), small=best_of(2, f"{command} {one}"))

    yield row("Verify", f"Verify {chosen}", shlex.join(files[:2]), "--protocol sample -o sample/scores.txt")
    enrol = f"Enrol {chosen.replace('--system', '--world', 1)} -o sample/me.h5"
    yield row("Enrol", enrol, f"--no-live {shlex.quote(enrolment[0])}", shlex.join(enrolment))

    profiles = [system.enrol(file, live=False) for file in enrolment[:_MODELS]]
    for number, profile in enumerate(profiles):
        profile.save(f"sample/{number}.h5")
    for size in (_MODELS, _CROWD):
        Path(f"sample/{size}").mkdir()
        for number in range(size):
            os.link(f"sample/{number % len(profiles)}.h5", f"sample/{size}/person{number}.h5")
    identify = f"Identify {chosen} --people sample"
    yield row(f"Identify among {_MODELS}", f"{identify}/{_MODELS}", shlex.quote(files[0]), shlex.join(files))
    gallery = f"MakeGallery {chosen} --people sample/{_CROWD} -o sample/gallery.h5"
    yield Row(f"MakeGallery of {_CROWD:,} profiles, {name}", timed(gallery))
    yield row(f"Identify among {_CROWD:,}", f"{identify}/gallery.h5", shlex.quote(files[0]), shlex.join(files))

    script = (
        f"import sys, tradewind; system = tradewind.load({path and str(path)!r}); "
        "me = system.enrol(sys.argv[1], live=False); [system.verify(me, file) for file in sys.argv[2:]]"
    )
    python = shlex.join([sys.executable, "-c", script, enrolment[0]])
    yield row("Python's `load`, `enrol` and `verify`", python, shlex.quote(files[0]), shlex.join(files))
    yield _crowd(name, system, profiles, files[:10])


def _crowd(name, system, profiles, files):
    """What identification costs beyond hearing the file."""

    def seconds(call):
        start = time.perf_counter()
        return call(), time.perf_counter() - start

    gallery, once = seconds(lambda: system.gallery({str(n): profiles[n % len(profiles)] for n in range(_CROWD)}))
    hearing = min(seconds(lambda: [system.hear(file) for file in files])[1] for _ in range(2))
    whole = min(seconds(lambda: [system.identify(file, gallery, top=10) for file in files])[1] for _ in range(2))
    check = f"{1000 * whole / len(files):.1f} ms a file, of which {1000 * hearing / len(files):.1f} to embed it"
    return Row(f"Python's `identify` among {_CROWD:,}, {name}", check=f"{check}; {once:.1f} s for the gallery")


def _long_recording(hours=3):
    with soundfile.SoundFile("long.wav", "w", 8000, 1) as file:
        for source in read_audio_list(Path("audio.lst")).values():
            if file.frames < hours * 3600 * 8000:
                file.write(soundfile.read(source.path, dtype="int16")[0])
    write_lines("long.lst", ["long long.wav"])
    cost = timed(
        "ExtractFeat --audio long.lst -o long-raw.h5; EnergyDetector --features long-raw.h5 -o long-speech.h5; "
        "NormFeat --features long-raw.h5 --labels long-speech.h5 -o long-feat.h5"
    )
    for path in Path().glob("long[-.]*"):
        path.unlink()
    return Row("Three hours in one recording, to normalised features", cost)
