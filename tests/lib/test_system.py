import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import soundfile

import tradewind
from live_support import RATE, owner, path_of, segments_against


@pytest.fixture(params=["gmm", "ivector"])
def system(systems, request):
    return tradewind.load(f"{request.param}-system.h5")


def test_importing_loads_nothing_heavy():
    program = "import sys, tradewind; print(*{'numpy', 'h5py', 'numba'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_samples_with_their_rate_count_as_their_file_and_bare_samples_are_refused(system):
    first, second = owner()[1][:2]
    samples = soundfile.read(second, dtype="int16")[0]
    expected = system.verify(first, second).llr
    for given in (samples, samples / 32768, np.c_[samples, samples]):
        assert system.verify(str(first), (given, RATE)).llr == pytest.approx(expected, abs=1e-4)
    for call in (lambda: system.verify(first, samples), lambda: system.enrol(samples)):
        with pytest.raises(tradewind.InputError, match="bare samples"):
            call()
    with pytest.raises(tradewind.InputError, match="front end needs"):
        system.verify(first, (samples, 4000))


def test_a_profile_round_trips_and_is_private(system):
    me, test = system.enrol(owner()[1][:2]), owner()[1][2]
    me.save("me.h5")
    assert Path("me.h5").stat().st_mode & 0o777 == 0o600
    assert system.verify(tradewind.Profile.load("me.h5"), test) == system.verify(me, test)
    with pytest.raises(tradewind.InputError, match="cannot run live"):
        tradewind.Authenticator(me)


def test_an_update_of_vectors_is_the_enrolment_of_all_the_speech(systems):
    system, files = tradewind.load("ivector-system.h5"), owner()[1]
    updated, whole = system.update(system.enrol(files[:2]), files[2:]), system.enrol(files)
    test = path_of(segments_against(owner()[0], "target")[0])
    assert system.verify(updated, test).llr == pytest.approx(system.verify(whole, test).llr)


def test_threads_get_the_answers_that_one_gets(system):
    model, files = owner()
    people = {"me": system.enrol(files), "other": system.enrol(path_of(segments_against(model, "nontarget")[-1]))}
    tests = [path_of(segment) for segment in segments_against(model, "nontarget")[:8]]

    def answers(test):
        return system.verify(files[0], test), system.identify(test, people)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, tests)) == list(map(answers, tests))


def test_identification_follows_a_changed_dictionary(system):
    files = owner()[1]
    people = {"me": system.enrol(files[:2])}
    before = system.identify(files[2], people).ranking
    people["me"] = system.enrol(path_of(segments_against(owner()[0], "nontarget")[0]))
    assert system.identify(files[2], people).ranking[0][1] < before[0][1]


def test_only_vector_systems_embed(systems):
    assert tradewind.load("ivector-system.h5").embed(owner()[1][0]).shape == (12,)
    with pytest.raises(tradewind.InputError, match="no vectors"):
        tradewind.load("gmm-system.h5").embed(owner()[1][0])
