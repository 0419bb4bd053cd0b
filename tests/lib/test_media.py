"""Audio as phones, browsers, cameras and recorders deliver it."""

import io
import struct
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from support import SHARED, needs_shared, run, write
from tradewind.errors import InputError, UnusableItem
from tradewind.io import containers, pcm
from tradewind.io.audio import AudioSource, read_audio, read_audio_list, seconds_of
from tradewind.io.features import open_features
from tradewind.io.pcm import PcmStream

RATE = 48_000
TONE = (0.3 * np.sin(2 * np.pi * 440 * np.arange(3 * RATE) / RATE)).astype(np.float32)


def encode(container, codec, channels=(TONE,), video=None, **options):
    """Under a name that says nothing."""
    with av.open("clip", "w", format=container, options=options) as file:
        file.metadata["title"] = "a title"
        pictures = video and file.add_stream(video, 1, width=16, height=16)
        layout = ("mono", "stereo")[len(channels) - 1]
        sound = codec and file.add_stream(codec, RATE, layout=layout)
        for _ in range(5 if video else 0):  # longer than the sound
            file.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((24, 16), np.uint8), "yuv420p")))
        if sound:
            frame = av.AudioFrame.from_ndarray(np.stack(channels), "fltp", layout)
            frame.sample_rate, frame.pts = RATE, 0
            file.mux([*sound.encode(frame), *sound.encode(None)])
    return AudioSource(Path("clip"))


def is_the_tone(samples, seconds=3):
    pitch = np.abs(np.fft.rfft(samples)).argmax() * 8000 / len(samples)
    return (len(samples) / 8000, pitch, samples.std()) == pytest.approx((seconds, 440, TONE.std()), rel=0.04)


@pytest.mark.parametrize(
    ("container", "codec", "video"),
    [
        ("ipod", "aac", None),
        ("ipod", "alac", None),
        ("adts", "aac", None),
        ("webm", "libopus", None),
        ("mp4", "aac", "mpeg4"),
        ("matroska", "pcm_s16le", "mpeg4"),
        ("avi", "pcm_u8", "mpeg4"),
        ("mpegts", "aac", None),
    ],
)
def test_each_container_is_told_by_its_content(container, codec, video):
    source = encode(container, codec, (TONE, TONE), video)
    assert is_the_tone(read_audio(source, 8000))
    assert is_the_tone(read_audio(source.cut([1, 2]), 8000), 1)
    assert seconds_of(source) == (None if container in ("adts", "avi") else pytest.approx(3, abs=0.2))


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [("ipod", "aac", {}), ("ipod", "aac", {"movflags": "faststart"}), ("webm", "libopus", {})],
)
def test_a_truncated_file_is_refused(container, codec, options):
    source = encode(container, codec, **options)
    write("clip", source.path.read_bytes()[: source.path.stat().st_size // 2])
    with pytest.raises(UnusableItem, match="truncated"):
        read_audio(source, 8000)


def test_a_silent_film_and_a_playlist_are_refused():
    with pytest.raises(UnusableItem, match="no sound track"):
        read_audio(encode("mp4", None, video="mpeg4"), 8000)
    encode("ipod", "aac")
    with pytest.raises(UnusableItem, match="not audio"):
        read_audio(AudioSource(write("list.m4a", "ffconcat version 1.0\nfile clip\n")), 8000)


def piped(content, **settings):
    return np.concatenate(list(PcmStream(io.BufferedReader(io.BytesIO(content)), "the pipe", **settings)))


def test_only_channels_that_differ_need_a_choice():
    dither = np.random.default_rng(0).integers(-1, 2, len(TONE)) / 32768
    soundfile.write("same.wav", np.c_[TONE, TONE + dither], RATE)
    assert is_the_tone(read_audio(AudioSource(Path("same.wav")), 8000))
    np.testing.assert_allclose(piped(Path("same.wav").read_bytes()), TONE, atol=1e-4)
    soundfile.write("late.wav", np.c_[TONE, TONE * (np.arange(len(TONE)) < 2.8 * RATE)], RATE)
    with pytest.raises(InputError, match="channels that differ"):
        piped(Path("late.wav").read_bytes())
    for source in (AudioSource(Path("late.wav")), encode("ipod", "aac", (TONE, TONE[::-1] / 2))):
        with pytest.raises(UnusableItem, match="channels that differ"):
            read_audio(source, 8000)


def wav_header(size, block, bits):
    layout = struct.pack("<IHHIIHH", 16, 1, 1, 8000, 8000 * block, block, bits)
    return b"RIFF" + struct.pack("<I", size + 36) + b"WAVEfmt " + layout + b"data" + struct.pack("<I", size)


@pytest.mark.parametrize("mask", [-1, 0xFFFFFF])
def test_24_bits_in_four_bytes(mask):
    codes = np.round(TONE * 2**23).astype("<i4")
    content = wav_header(1 << 31, 4, 24) + (codes & mask).tobytes()
    np.testing.assert_array_equal(piped(content), codes / 2**23)
    np.testing.assert_array_equal(read_audio(AudioSource(write("saved.wav", content)), 8000), codes / 2**23)
    with pytest.raises(InputError, match="more than the 24 bits"):
        piped(wav_header(1 << 31, 4, 24) + (codes << 8).tobytes())


@pytest.mark.parametrize("repeated", [False, True])
def test_a_stream_goes_on_past_its_placeholder_size(monkeypatch, repeated):
    for module in (pcm, containers):
        monkeypatch.setattr(module, "STREAMED_SIZE", 1000)  # stands for 2 GiB
    codes, header = np.round(TONE * 2**15).astype("<i2"), wav_header(1000, 2, 16)
    content = header + (header * repeated).join(part.tobytes() for part in np.split(codes, len(codes) // 500))
    np.testing.assert_array_equal(piped(content), codes / 2**15)
    np.testing.assert_array_equal(read_audio(AudioSource(write("saved.wav", content)), 8000), codes / 2**15)


def test_a_recording_or_a_folder_serves_as_an_audio_list():
    write("all/ann/a memo.m4a", encode("ipod", "aac").path.read_bytes())
    write("all/notes.txt", "not audio")
    soundfile.write("all/call.wav", np.c_[TONE, -TONE], RATE)
    assert list(read_audio_list(Path("all"))) == ["ann/a_memo", "call"]
    for given, names in (("clip", ["clip"]), ("all/call.wav:B", ["call"]), ("all/ann", ["a_memo"])):
        run(f"ExtractFeat --audio {given} -o raw.h5")
        assert list(open_features([Path("raw.h5")])) == names


@pytest.mark.parametrize(
    ("command", "meant"),
    [
        ("sox /a.flac -t wav -r 16000 - |", "/a.flac"),
        ("/usr/bin/sox -q '/a b.mp3' -b 16 -e signed-integer -t wav - rate -v 8k remix 2 |", "/a b.mp3:B"),
        ("ffmpeg -v 8 -i /a.m4a -f wav -acodec pcm_s16le -|", "/a.m4a"),
        ("ffmpeg -nostdin -i /a.mp4 -vn -ar 16000 -ac 1 -f wav pipe:1 |", "/a.mp4"),
        ("sph2pipe -f wav -p -c 1 /a.sph | sox -t wav - -r 16k -t wav - |", "/a.sph:A"),
        ("sox /a.wav -t wav - speed 0.9 |", None),
        ("sox -r 8000 /a.wav -t wav - |", None),
        ("sox -m /a.wav /b.wav -t wav - |", None),
        ("ffmpeg -i /a.m4a -ss 3 -f wav - |", None),
        ("cat /a.wav | wav-reverberate - - |", None),
        ("sox $(ls) -t wav - |", None),
    ],
)
def test_a_command_is_read_for_its_file_only_if_it_just_decodes(command, meant):
    listing = write("wav.scp", f"a {command}\n")
    if meant:
        assert str(read_audio_list(listing)["a"]) == str(read_audio_list(Path())["a"]) == meant
    else:
        with pytest.raises(InputError, match="never run"):
            read_audio_list(listing)


@needs_shared
@pytest.mark.parametrize("name", ["memo.m4a", "same-on-both-channels.m4a", "browser.webm"])
def test_real_speech_from_a_phone_or_a_browser_lines_up_with_its_original(name):
    original, coded = (
        read_audio(AudioSource(SHARED / "cases/phone-audio" / n), 16000) for n in ("original.flac", name)
    )
    assert np.corrcoef(original, coded[: len(original)])[0, 1] > 0.95


def test_a_tag_that_is_not_utf_8_does_no_harm():
    source = encode("ipod", "aac")
    whole = source.path.read_bytes()
    assert b"a title" in whole
    source.path.write_bytes(whole.replace(b"a title", "à títlé".encode("latin-1")))
    assert is_the_tone(read_audio(source, 8000))
