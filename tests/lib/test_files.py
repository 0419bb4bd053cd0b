import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support import random_gmm, save_features, write
from tradewind.errors import InputError
from tradewind.gmm.model import Gmm
from tradewind.io.atomic import replacing
from tradewind.io.features import open_features
from tradewind.io.models import fingerprint, load_model, save_model
from tradewind.tchmm.model import TcModel

ids = st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=8)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(ids, st.integers(0, 30), min_size=1, max_size=5))
def test_features_round_trip_under_any_ids(lengths):
    recordings = {name: np.random.default_rng(n).normal(size=(n, 3)).astype(np.float32) for name, n in lengths.items()}
    save_features("feat.h5", recordings)
    features = pickle.loads(pickle.dumps(open_features([Path("feat.h5")])))
    assert list(features) == list(recordings)
    for name, frames in recordings.items():
        np.testing.assert_array_equal(features[name].frames, frames)


def test_several_files_read_as_one_unless_an_id_repeats():
    save_features("a.h5", {"x/1": np.zeros((2, 3))})
    save_features("b.h5", {"x/2": np.ones((4, 3))})
    assert open_features([Path("a.h5"), Path("b.h5")])["x/2"].frames.shape == (4, 3)
    with pytest.raises(InputError, match="x/1 is in both"):
        open_features([Path("a.h5"), Path("b.h5"), Path("a.h5")])


@pytest.mark.parametrize("transitions", [None, np.full((3, 3), 1 / 3)])
def test_models_round_trip(transitions):
    random = np.random.default_rng(0)
    model = TcModel(random_gmm(random, (3, 3, 2), 4), random_gmm(random, (3,), 4), transitions)
    save_model(Path("world.h5"), model, role="world")
    loaded, header = load_model(Path("world.h5"), Gmm, TcModel)
    assert fingerprint(loaded) == fingerprint(model) == header.depends["world"]


def test_a_model_that_is_not_finite_is_never_saved():
    with pytest.raises(InputError, match="means are not finite"):
        save_model(Path("world.h5"), Gmm(np.ones(1), np.full((1, 2), np.nan), np.ones((1, 2))))
    assert not list(Path().iterdir())


def test_wrong_truncated_and_newer_files_are_refused_by_name():
    save_features("feat.h5", {"a": np.zeros((500, 3))})
    with pytest.raises(InputError, match="kind 'features', where gmm"):
        load_model(Path("feat.h5"), Gmm)
    with pytest.raises(InputError, match="truncated"):
        open_features([write("cut.h5", Path("feat.h5").read_bytes()[:3000])])
    with h5py.File("feat.h5", "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(InputError, match="upgrade"):
        open_features([Path("feat.h5")])


def test_a_failed_write_keeps_the_old_file():
    path = write("scores.txt", "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert list(Path().iterdir()) == [path] and path.read_text() == "old"
