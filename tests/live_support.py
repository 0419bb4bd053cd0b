"""Sounds that are not speech, and helpers for the tests of live authentication."""

import json
from pathlib import Path

import numpy as np
import soundfile

from tradewind.io.audio import read_audio_list
from tradewind.io.lists import read_groups

RATE = 8000


def steady_sounds(seconds=3):
    random, time = np.random.default_rng(0), np.arange(seconds * RATE) / RATE
    white = random.normal(size=len(time))
    sounds = {
        "white": white,
        "pink": np.fft.irfft(np.fft.rfft(white) / np.sqrt(np.arange(len(time) // 2 + 1) + 1)),
        "hum": sum(np.sin(2 * np.pi * 60 * harmonic * time) / harmonic for harmonic in range(1, 8)),
        "tone": np.sin(2 * np.pi * 997 * time),
        "dial tone": np.sin(2 * np.pi * 350 * time) + np.sin(2 * np.pi * 440 * time),
        "buzz": (time * 117) % 1 - 0.5,
    }
    return {name: 0.1 * sound / sound.std() for name, sound in sounds.items()}


def owner():
    """The first model of the small experiment, and its enrolment files."""
    model, segments = next(iter(read_groups(Path("enrol.lst")).items()))
    return model, [path_of(segment) for segment in segments]


def segments_against(model, label):
    trials = map(str.split, Path("trials.lst").read_text().splitlines())
    return [segment for name, segment, kind in trials if (name, kind) == (model, label)]


def path_of(segment):
    return read_audio_list(Path("audio.lst").resolve())[segment].path


def speech(label, files=1):
    """Samples of the owner's ("target") or an impostor's ("nontarget") tests."""
    segments = segments_against(owner()[0], label)[:files]
    return np.concatenate([soundfile.read(path_of(segment), dtype="float32")[0] for segment in segments])


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]
