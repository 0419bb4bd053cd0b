import pickle
import struct
from pathlib import Path

import numpy as np
import pytest

from support import SHARED, needs_shared, random_gmm, write
from tradewind.errors import InputError, UnusableItem
from tradewind.io.features import open_features, open_labels
from tradewind.io.foreign import files
from tradewind.io.foreign.alize_models import read_matrix, read_mixture, write_matrix, write_mixture
from tradewind.io.foreign.frames import read_frames, write_frames
from tradewind.io.foreign.kaldi import KaldiArrays, write_ark
from tradewind.io.foreign.turns import Turn, lbl_runs, read_lbl, read_rttm, write_lbl, write_rttm

FRAMES = np.random.default_rng(0).normal(0, 3, (50, 6)).astype(np.float32)
GMM = random_gmm(np.random.default_rng(0), (4,), 3)
FILE = Path("file")


def headed(layout, order):
    """FRAMES, packed by hand."""
    return {
        "htk": struct.pack(order + "iihH", 50, 100_000, 24, 6),
        "spro3": struct.pack(order + "4I", 2, 2, 50, 9),
        "spro4": struct.pack(order + "HIf", 6, 9, 100),
        "spro4 with text": b"<header>\nsource = a.wav;\n</header>\n" + struct.pack(order + "HIf", 6, 9, 100),
        "spro4 with long flags": struct.pack(order + "HQf", 6, 9, 100),
    }[layout] + FRAMES.astype(order + "f4").tobytes()


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("layout", ["htk", "spro3", "spro4", "spro4 with text", "spro4 with long flags"])
def test_features_tell_their_layout_and_byte_order(layout, order):
    content, name = headed(layout, order), layout.split()[0]
    np.testing.assert_array_equal(read_frames(write(FILE, content)).values, FRAMES)
    np.testing.assert_array_equal(read_frames(FILE, name, order == ">").values, FRAMES)
    with pytest.raises(UnusableItem, match=f"{name} features, not"):
        read_frames(FILE, "spro4" if name == "htk" else "htk")
    if name != "spro3":
        with pytest.raises(UnusableItem, match="wrong byte order"):
            read_frames(FILE, name, order != ">")
    for cut in (len(content) - 10, len(content) - 604, 9, 0):
        with pytest.raises(UnusableItem, match="truncated"):
            read_frames(write(FILE, content[:cut]))


def test_compressed_and_checksummed_htk():
    high, low = FRAMES.max(axis=0), FRAMES.min(axis=0)
    scale, shift = 2 * 32767 / (high - low), (high + low) * 32767 / (high - low)
    body = np.array([scale, shift], ">f4").tobytes() + np.rint(FRAMES * scale - shift).astype(">i2").tobytes()
    frames = read_frames(write(FILE, struct.pack(">iihH", 54, 200_000, 12, 0x1406) + body + b"ck"))
    np.testing.assert_allclose(frames.values, FRAMES, atol=3e-4)
    assert frames.period == 0.02
    np.testing.assert_array_equal(read_frames(write(FILE, headed("htk", ">") + b"ck")).values, FRAMES)
    with pytest.raises(UnusableItem, match="promises 2,000,000,000 frames, and it holds 50"):
        read_frames(write(FILE, struct.pack(">i", 2_000_000_000) + headed("htk", ">")[4:]))


def test_a_headerless_spro4_of_60_columns_starts_like_text():
    assert read_frames(write(FILE, struct.pack("<HIf", 60, 0, 100) + FRAMES.tobytes())).values.shape == (5, 60)


@pytest.mark.parametrize("layout", ["htk", "spro3", "spro4", "raw"])
def test_written_features_read_back(layout):
    write_frames(FILE, FRAMES, layout, flags=0x19)
    np.testing.assert_array_equal(read_frames(FILE, layout, width=6).values, FRAMES)


def test_raw_features_need_their_width_and_order():
    write(FILE, FRAMES.astype(">f4").tobytes())
    np.testing.assert_array_equal(read_frames(FILE, "raw", True, 6).values, FRAMES)
    for arguments, problem in [((), "--width"), (("raw", False, 6), "wrong byte order"), (("raw", True, 7), "7 wide")]:
        with pytest.raises(UnusableItem, match=problem):
            read_frames(FILE, *arguments)


@pytest.mark.parametrize("text", [False, True])
def test_kaldi_archives_read_back_whole_and_by_index(text):
    arrays = {"a/b.wav": FRAMES, "row": FRAMES[:1], "vector": FRAMES[0], "wide": FRAMES.astype(float)}
    write_ark(Path("x.ark"), arrays.items(), Path("x.scp"), text)
    for name in ("x.ark", "x.scp"):
        np.testing.assert_equal(dict(pickle.loads(pickle.dumps(KaldiArrays([Path(name)])))), arrays)
    write("part.scp", "part x.ark:8[10:19,1:2]\n")
    np.testing.assert_array_equal(KaldiArrays([Path("part.scp")])["part"], FRAMES[10:20, 1:3])
    write("x.ark", Path("x.ark").read_bytes()[:-20])
    with pytest.raises(InputError, match=r"truncated.*at wide"):
        KaldiArrays([Path("x.ark")])
    with pytest.raises(UnusableItem, match="truncated"):
        KaldiArrays([Path("x.scp")])["wide"]


@pytest.mark.parametrize(("token", "kind", "top"), [(b"CM2", "<u2", 65535), (b"CM3", "u1", 255)])
def test_evenly_compressed_kaldi_matrices(token, kind, top):
    write(FILE, b"a \0B" + token + b" " + struct.pack("<ffii", -1, 4, 1, 2) + np.array([0, top], kind).tobytes())
    np.testing.assert_allclose(KaldiArrays([FILE])["a"], [[-1, 3]])


def test_kaldi_headers_that_promise_too_much():
    for sizes, problem in (
        (struct.pack("<bibi", 4, 2**30, 4, 2**30), "truncated"),
        (struct.pack(">bibi", 4, 50, 4, 6), "byte order"),
    ):
        with pytest.raises(InputError, match=problem):
            KaldiArrays([write(FILE, b"a \0BFM " + sizes + FRAMES.tobytes())])


def test_a_command_in_an_index_is_never_run():
    with pytest.raises(InputError, match="line 1: commands are never run"):
        open_features([write("feats.scp", "a touch ran |\n")])
    assert not Path("ran").exists()


@pytest.mark.parametrize("layout", ["raw", "xml"])
def test_mixtures_read_back_and_truncation_is_named(layout):
    write_mixture(FILE, GMM, layout)
    for name, values in vars(read_mixture(FILE)).items():
        np.testing.assert_allclose(values, getattr(GMM, name), rtol=1e-14)
    with pytest.raises(UnusableItem, match="truncated"):
        read_mixture(write(FILE, FILE.read_bytes()[:-5]), layout)


def test_a_big_endian_mixture_with_variances_and_its_constants():
    body = struct.pack(">IId", 1, 1, 1) + struct.pack(">ddB", 0, 0, 0) + struct.pack(">dd", 0.25, 7)
    with pytest.raises(UnusableItem, match="wrong byte order"):
        read_mixture(write(FILE, body))
    gmm = read_mixture(write(FILE, body[:32] + b"\1" + struct.pack(">d", 4) + body[33:]), big_endian=True)
    assert (gmm.means.item(), gmm.variances.item()) == (7, 4)
    write_mixture(FILE, gmm)
    assert struct.unpack_from("<dd", FILE.read_bytes(), 16) == pytest.approx(((8 * np.pi) ** -0.5, 4))


@pytest.mark.parametrize("mapped_bytes", [1, 1 << 20])
@pytest.mark.parametrize("layout", ["db", "dt"])
def test_matrices_read_back_and_truncation_is_named(layout, mapped_bytes, monkeypatch):
    monkeypatch.setattr(files, "_MAPPED_BYTES", mapped_bytes)
    write_matrix(FILE, GMM.means, layout)
    np.testing.assert_array_equal(read_matrix(FILE), GMM.means)
    with pytest.raises(UnusableItem, match="truncated"):
        read_matrix(write("cut", FILE.read_bytes()[:-32]), layout)
    with pytest.raises(UnusableItem, match="wrong byte order"):
        read_matrix(write("big", struct.pack(">IIdd", 1, 2, 3, 4)))


def test_a_label_includes_its_last_frame_at_any_time():
    runs = np.array([[0, 1], [29, 58], [269, 270], [4_000_001, 4_000_007]])
    write_lbl(FILE, runs)
    assert FILE.read_text().splitlines()[1:3] == ["0.29 0.57 speech", "2.69 2.69 speech"]
    np.testing.assert_array_equal(lbl_runs(read_lbl(FILE)), runs)
    with pytest.raises(UnusableItem, match="line 2: expected 'start end label', in seconds"):
        read_lbl(write(FILE, "0 1 a\n12000000 13000000 b\n"))


def test_rttm_reads_back_and_skips_other_lines():
    turns = {"call": [Turn(0.1, 0.3, "ann"), Turn(2, 3.5, "bo", "2")]}
    write_rttm(FILE, turns)
    assert read_rttm(write(FILE, ";; note\nSPKR-INFO call 1 <NA> <NA> <NA> unknown ann\n" + FILE.read_text())) == turns
    assert list(open_labels([write("x.rttm", FILE.read_bytes())])) == ["call_A", "call_B"]
    with pytest.raises(InputError, match="line 1"):
        read_rttm(write(FILE, "SPEAKER call 1 0,5 1 <NA> <NA> ann\n"))


def test_folders_and_lists_of_features_pickle_as_their_paths():
    write("prm/x/a.prm", headed("spro4", "<"))
    write("prm/b.mfc", headed("htk", ">"))
    write("prm/b.lbl", "0 0.1 male\n0.2 0.3 sil\n")
    write("lists/named.lst", "x/a prm/x/a.prm\nprm/b.mfc\n")
    for path in ("prm", "lists/named.lst"):
        features = pickle.loads(pickle.dumps(open_features([Path(path)])))
        np.testing.assert_equal({name: item.frames for name, item in features.items()}, {"x/a": FRAMES, "b": FRAMES})
    labels = pickle.loads(pickle.dumps(open_labels([Path("prm")])))
    assert np.flatnonzero(labels.mask("b", 50)).tolist() == list(range(11))


def test_doubtful_labels_are_refused():
    with pytest.raises(UnusableItem, match="labels ann, bo"):
        open_labels([write("a.lbl", "0 1 ann\n1 2 bo\n")])["a"]
    with pytest.raises(UnusableItem, match="in seconds"):
        open_labels([write("a.lbl", "0 20 speech\n30 40 speech\n")]).mask("a", 50)


@needs_shared
def test_real_kaldi_and_htk_files():
    names = ("feats.ark", "feats_ascii.ark", "feats_compressed.ark")
    exact, text, compressed = (open_features([SHARED / "formats/kaldi" / name]) for name in names)
    assert next(iter(exact.values())).frames.shape == (285, 13) and (len(exact), len(text)) == (10, 2)
    for other, tolerance in ((text, 1e-4), (compressed, 0.5)):
        for name in other:
            np.testing.assert_allclose(other[name].frames, exact[name].frames, atol=tolerance)
    assert np.array(list(KaldiArrays([SHARED / "formats/kaldi/xvectors.ark"]).values())).shape == (1025, 256)
    for name, frames in (("file.htk", 623), ("test.wav.fea_htk.1", 142)):
        path = SHARED / "formats/htk" / name
        np.testing.assert_array_equal(read_frames(path).values, np.fromfile(path, ">f4", offset=12).reshape(frames, 39))
