from pathlib import Path

import numpy as np

from support import refusal, run, save_features
from tradewind.io.features import open_features, write_labels
from tradewind.io.header import Header

FRAMES = np.random.default_rng(0).normal(5, 3, (100, 6)).astype(np.float32)
SPEECH = np.arange(100) % 3 > 0


def test_statistics_come_from_speech_and_every_frame_is_kept():
    save_features("raw.h5", {"a": FRAMES})
    write_labels(Path("speech.h5"), Header(), [("a", SPEECH)])
    run("NormFeat --features raw.h5 --labels speech.h5 --columns 4-5,0 -o feat.h5")
    recording, kept = open_features([Path("feat.h5")])["a"], FRAMES[:, [0, 4, 5]]
    np.testing.assert_array_equal(recording.speech, SPEECH)
    np.testing.assert_allclose(recording.frames, (kept - kept[SPEECH].mean(0)) / kept[SPEECH].std(0), atol=1e-5)


def test_a_constant_column_becomes_zero_by_every_method():
    save_features("raw.h5", {"a": np.full((50, 2), 7.0)})
    for method in ("file", "sliding", "warp"):
        run(f"NormFeat --features raw.h5 --method {method} -o feat.h5")
        assert not open_features([Path("feat.h5")])["a"].frames.any()


def test_bad_frames_labels_and_columns_are_named():
    save_features("raw.h5", {"a": FRAMES, "b": np.where(np.arange(100)[:, None] == 7, np.nan, FRAMES), "c": FRAMES})
    write_labels(Path("speech.h5"), Header(), [("a", SPEECH[:90]), ("b", SPEECH)])
    message = refusal("NormFeat --features raw.h5 --labels speech.h5 -o feat.h5")
    assert "a: has 100 frames but labels for 90" in message
    assert "b: frame 7 has a NaN" in message and "c: has no labels" in message
    assert "columns are 0-5" in refusal("NormFeat --features raw.h5 --columns 0-6 -o feat.h5")
