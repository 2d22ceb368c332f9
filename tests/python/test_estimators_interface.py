"""The estimators as scikit-learn objects: pickles, pipelines, errors and Ctrl-C."""

import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted
from test_estimators import BLOBS, CLASSES, GRID, NAMES, TABLE, WAVE, bars

from sinew.estimators import GRNN, MRDCA, SOM, KMeans, Neocognitron, Perceptron, UbiSOM

SHUFFLED = np.random.default_rng(0).permutation(NAMES)
CASES = {
    "UbiSOM": (UbiSOM(**GRID, window=50), TABLE, None),
    "SOM": (SOM(**GRID, n_epochs=4), TABLE, None),
    "KMeans": (KMeans(3), TABLE, None),
    "MRDCA": (MRDCA(3, init=[0, 1, 2]), TABLE, None),
    "GRNN": (GRNN(), TABLE, WAVE),
    "Perceptron": (Perceptron(), TABLE, NAMES),
    "Neocognitron": (Neocognitron(), *bars(0)),
}

# Version 1 of the format, never to be written again: for each of CASES, the fitted estimator, its
# X and what it predicted, pickled with protocol 4.
VERSION_1 = Path(__file__).parent / "fixtures" / "estimators-1.pickle"


def fitted(name):
    estimator, X, y = CASES[name]
    return clone(estimator).fit(X, y)


@pytest.mark.parametrize("name", CASES)
def test_a_pickle_predicts_the_same_and_names_nothing_private(name):
    original, X = fitted(name), CASES[name][1]
    pickled = pickle.dumps(original)
    assert pickled.count(b"sinew") == 1
    assert b"sinew.estimators." not in pickled
    assert_array_equal(pickle.loads(pickled).predict(X), original.predict(X))


@pytest.mark.parametrize("name", CASES)
def test_version_1_still_loads(name):
    estimator, X, predicted = pickle.loads(VERSION_1.read_bytes())[name]
    assert repr(estimator) == repr(CASES[name][0])
    if name == "GRNN":
        assert_allclose(estimator.predict(X), predicted, atol=1e-5)
    else:
        assert_array_equal(estimator.predict(X), predicted)


def test_a_version_1_map_goes_on_learning():
    saved = pickle.loads(VERSION_1.read_bytes())["UbiSOM"][0].partial_fit(TABLE)
    assert saved.n_steps_ == 240
    assert_allclose(
        saved.transform(TABLE), fitted("UbiSOM").partial_fit(TABLE).transform(TABLE), atol=1e-4
    )


@pytest.mark.parametrize(
    ("online", "arguments", "learnt"),
    [
        (UbiSOM(**GRID, window=50), (), "cluster_centers_"),
        (SOM(**GRID, n_steps=240), (), "cluster_centers_"),
        (Perceptron(), (SHUFFLED, NAMES), "coef_"),
    ],
)
def test_a_pickled_online_model_continues_exactly(online, arguments, learnt):
    original = clone(online).set_params(random_state=None).partial_fit(TABLE, *arguments)
    before = getattr(original, learnt)
    restored = pickle.loads(pickle.dumps(original))
    for each in (original, restored):
        each.partial_fit(TABLE, *arguments).partial_fit(TABLE, *arguments)
    assert_array_equal(getattr(restored, learnt), getattr(original, learnt))
    assert not np.array_equal(getattr(original, learnt), before)


def test_a_newer_or_damaged_pickle_is_refused():
    som = fitted("UbiSOM")
    state = som.__getstate__()
    with pytest.raises(pickle.UnpicklingError, match=r"format version 2.*Upgrade Sinew"):
        UbiSOM().__setstate__(state | {"version": 2})
    with pytest.raises(pickle.UnpicklingError, match="no valid format version"):
        UbiSOM().__setstate__(state["attributes"])
    pickled = bytearray(pickle.dumps(som))
    pickled[pickled.index(state["attributes"]["_model"]["map"].tobytes())] ^= 1
    with pytest.raises(pickle.UnpicklingError, match="UbiSOM is damaged"):
        pickle.loads(pickled)


def test_a_grid_search_over_a_pipeline_of_frames():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(TABLE, columns=["a", "b", "c"])
    pipeline = make_pipeline(KMeans(3), GRNN()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"grnn__sigma": [100, 0.3]}, cv=2, error_score="raise")
    search.fit(pd.concat([frame, frame]), pd.Series(np.tile(CLASSES, 2)))
    assert search.best_params_ == {"grnn__sigma": 0.3}
    assert_allclose(search.predict(frame), CLASSES, atol=0.01)
    assert list(search.best_estimator_[1].feature_names_in_) == ["kmeans0", "kmeans1", "kmeans2"]
    with pytest.raises(ValueError, match="feature names"):
        search.predict(frame[["c", "b", "a"]])


@pytest.mark.slow
def test_a_grid_search_in_several_processes():
    search = GridSearchCV(MRDCA(n_init=5), {"n_clusters": [1, 3]}, cv=2, n_jobs=2)
    assert search.fit(TABLE).best_params_ == {"n_clusters": 3}


@pytest.mark.parametrize(
    ("estimator", "error", "message"),
    [
        (UbiSOM(rows=2.5), TypeError, "rows must be an instance of"),
        (UbiSOM(beta=np.nan), ValueError, r"beta must lie in \[0, 1\], not nan"),
        (UbiSOM(window=1), ValueError, "the window must be 2 to"),
        (SOM(rows=2**20, cols=2**20), ValueError, "the grid must have 1 to"),
        (SOM(scale="none"), ValueError, "scale must be 'minmax', 'zscore', None or"),
        (SOM(scale=([0, 0], [1, 1])), ValueError, "each of the 3 features"),
        (KMeans(121), ValueError, "n_samples=120 is less than n_clusters=121"),
        (KMeans(3, init=BLOBS[:2]), ValueError, r"init must have the shape \(3, 3\)"),
        (KMeans(scale=(0, 1e-9)), ValueError, "in column 0 is past the limit"),
        (KMeans(random_state=-1), ValueError, "random_state == -1"),
        (MRDCA(views=[0, 1]), ValueError, "a list of lists"),
        (MRDCA(views=[["ash"]]), ValueError, "no column 'ash'"),
        (MRDCA(init=[4, 4]), ValueError, "medoid 4 is repeated"),
        (MRDCA(metric="precomputed"), ValueError, "must be square"),
        (GRNN(sigma=0), ValueError, "sigma must be a number above 0"),
        (Perceptron(max_iter=0), ValueError, "max_iter == 0"),
        (Neocognitron("cats"), ValueError, "preset must be one of"),
        (Neocognitron(image_shape=(2, 2)), ValueError, "an image in X has 3 pixels"),
    ],
)
def test_a_bad_parameter_is_named_and_nothing_is_fitted(estimator, error, message):
    with pytest.raises(error, match=message):
        estimator.fit(TABLE, CLASSES)
    with pytest.raises(NotFittedError):
        check_is_fitted(estimator)


def test_partial_fit_refuses_what_it_cannot_follow():
    with pytest.raises(ValueError, match=r"scale=\(low, high\)"):
        UbiSOM().partial_fit(TABLE[:1])
    with pytest.warns(UserWarning, match=r"Columns \[1\] are constant") as caught:
        UbiSOM(**GRID, window=50).partial_fit(TABLE * [1, 0, 1])
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match="beta has changed"):
        fitted("UbiSOM").set_params(beta=0.5).partial_fit(TABLE)
    with pytest.raises(ValueError, match="classes must be passed"):
        Perceptron().partial_fit(TABLE, NAMES)
    with pytest.raises(ValueError, match=r"not among the classes.*cedar"):
        Perceptron().partial_fit(TABLE, NAMES, classes=["ash", "beech"])


def test_a_bad_row_late_in_a_batch_leaves_the_map_as_it_was():
    som = fitted("UbiSOM")
    before = som.cluster_centers_
    with pytest.raises(ValueError, match="past the limit"):
        som.partial_fit(np.vstack([np.resize(TABLE, (2**14, 3)), [1e30, 0, 0]]))
    assert som.n_steps_ == 120
    assert_array_equal(som.cluster_centers_, before)


@pytest.mark.parametrize(
    ("name", "endless"),
    [
        ("UbiSOM", {"n_steps": 2**60}),
        ("SOM", {"n_epochs": 2**30}),
        ("KMeans", {"n_init": 2**30}),
        ("Perceptron", {"max_iter": 2**30}),
        pytest.param("MRDCA", {"n_init": 2**30, "init": None}, marks=pytest.mark.slow),
    ],
)
def test_ctrl_c_from_another_thread_ends_a_fit_and_undoes_it(name, endless):
    estimator = fitted(name).set_params(**endless)
    before = estimator.predict(TABLE)
    # The thread can run only if the fit releases the GIL.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    ctrl_c = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            ctrl_c.start()
            estimator.fit(TABLE[::-1] * 2, SHUFFLED)
    finally:
        ctrl_c.cancel()
        signal.signal(signal.SIGINT, previous)
    assert_array_equal(estimator.predict(TABLE), before)


def test_only_the_estimators_need_scikit_learn():
    program = "import sys; sys.modules['sklearn'] = None; import sinew; import sinew.estimators"
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "ImportError: sinew.estimators needs scikit-learn" in run.stderr
    assert "pip install" in run.stderr
