"""Each estimator's results, against NumPy or scikit-learn.

Tables have one shape and maps one size wherever they can, since each new one builds kernels.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn import cluster, datasets, metrics
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import minmax_scale, scale

from sinew.estimators import GRNN, MRDCA, SOM, KMeans, Neocognitron, Perceptron, UbiSOM

# Three blobs, in columns whose origins and units would defeat float32.
BLOBS, CLASSES = datasets.make_blobs(120, centers=8 * np.eye(3), random_state=0)
TABLE = BLOBS * [1, 1e3, 1e-3] + [1.7e9, 0, -5]
GRID = {"rows": 4, "cols": 5}
PLACES = np.indices((4, 5)).reshape(2, -1).T
START = TABLE[:20]


def neighbourhood(radius):
    return np.exp(-cdist(PLACES, PLACES, "sqeuclidean") / (radius * np.hypot(3, 4)) ** 2)


def unit_scaled(rows):
    return (rows - TABLE.min(axis=0)) / np.ptp(TABLE, axis=0)


def online_steps(units, rows, rates, radii):
    for x, rate, radius in zip(rows, rates, radii, strict=True):
        h = neighbourhood(radius)[cdist([x], units).argmin()]
        units = units + np.where(h > 0.01, rate * h, 0)[:, None] * (x - units)
    return units


def bars(shift):
    """Twenty images of 12 x 14 bytes: upright and level bars in turn."""
    images = np.zeros((20, 12, 14), np.uint8)
    for i in range(10):
        images[2 * i, 2:10, 4 + i % 4 + shift] = 255
        images[2 * i + 1, 3 + i % 4 + shift, 3:11] = 255
    return images, np.array(["upright", "level"] * 10)


def test_ubisom_follows_its_equations():
    som = UbiSOM(**GRID, window=50, init=START, keep_trace=True).fit(TABLE)
    trace = som.trace_
    assert_array_equal(trace["ordering"][:51], np.arange(51) < 50)
    assert_allclose(trace["rate"][:50], np.geomspace(0.1, 0.08, 50), rtol=1e-5)
    assert_allclose(trace["radius"][:50], np.geomspace(0.6, 0.2, 50), rtol=1e-5)
    assert_allclose(trace["drift"], 0.8 * trace["error"] + 0.2 * (1 - trace["utility"]), atol=1e-6)
    expected = online_steps(unit_scaled(START), unit_scaled(TABLE), trace["rate"], trace["radius"])
    assert_allclose(unit_scaled(som.cluster_centers_), expected, atol=1e-5)
    assert som.n_steps_ == 120


def test_ubisom_learns_the_same_from_batches_of_any_size():
    ends = (TABLE.min(axis=0), TABLE.max(axis=0))
    whole = UbiSOM(**GRID, window=50).fit(TABLE)
    parts = UbiSOM(**GRID, window=50, scale=ends)
    for batch in np.split(TABLE, [1, 70]):
        parts.partial_fit(batch)
    assert_array_equal(parts.cluster_centers_, whole.cluster_centers_)


def test_ubisom_draws_from_a_small_table():
    with pytest.warns(ConvergenceWarning, match="n_steps=2000"):
        brief = UbiSOM(**GRID, window=200).fit(TABLE)
    settled = UbiSOM(**GRID, window=200, n_steps=2**14 + 100).fit(TABLE)
    assert brief.ordering_
    assert settled.n_steps_ == 2**14 + 100
    assert settled.score(TABLE) > brief.score(TABLE)


def test_som_follows_the_batch_rule():
    som = SOM(**GRID, n_epochs=4, init=START).fit(TABLE)
    units, rows = unit_scaled(START), minmax_scale(TABLE)
    for radius in np.geomspace(0.6, 1 / np.hypot(3, 4), 4):
        h = neighbourhood(radius)[:, cdist(rows, units).argmin(axis=1)]
        units = h @ rows / h.sum(axis=1, keepdims=True)
    assert_allclose(unit_scaled(som.cluster_centers_), units, atol=1e-5)


def test_som_follows_its_schedule_and_then_stays_at_the_end():
    som = SOM(**GRID, n_steps=180, init=START)
    som.partial_fit(TABLE).partial_fit(TABLE)
    rates, radii = (
        np.pad(np.geomspace(*ends, 180), (0, 60), "edge") for ends in [(0.1, 0.01), (0.6, 0.2)]
    )
    rows = np.tile(unit_scaled(TABLE), (2, 1))
    expected = online_steps(unit_scaled(START), rows, rates, radii)
    assert_allclose(unit_scaled(som.cluster_centers_), expected, atol=1e-5)


@pytest.mark.parametrize("online", [False, True])
def test_an_unscaled_som_finds_far_and_tiny_data(online):
    data = BLOBS * 1e-30 + 1e-25
    som = SOM(**GRID, online=online, n_steps=600, scale=None).fit(data)
    nearest = cdist(data, som.cluster_centers_).min(axis=1)
    assert_allclose(som.quantization_error(data), nearest.mean() / np.sqrt(3), rtol=1e-4)
    assert nearest.mean() < 0.5 * cdist(data, [data.mean(axis=0)]).mean()


def test_a_map_projects_and_scores():
    som = SOM(**GRID, n_epochs=4, init=START).fit(TABLE)
    units = unit_scaled(som.cluster_centers_)
    distances = cdist(unit_scaled(TABLE), units)
    first, second = distances.argsort(axis=1)[:, :2].T
    steps_apart = cdist(PLACES, PLACES, "chebyshev")
    assert_array_equal(som.predict(TABLE), first)
    assert_allclose(som.transform(TABLE), distances, atol=1e-5)
    assert som.score(TABLE) == pytest.approx(-distances.min(axis=1).mean() / np.sqrt(3), rel=1e-5)
    assert som.topographic_error(TABLE) == pytest.approx(np.mean(steps_apart[first, second] > 1))
    gaps = cdist(units, units).mean(axis=1, where=steps_apart == 1)
    assert_allclose(som.u_matrix(), gaps.reshape(4, 5), atol=1e-5)


@pytest.mark.parametrize(
    ("kind", "data", "scaled"),
    [
        ("zscore", TABLE, scale(BLOBS)),
        ("minmax", TABLE, minmax_scale(BLOBS)),
        ((-10, 30), BLOBS, (BLOBS + 10) / 40),
        (None, BLOBS + 1.7e9, BLOBS),
        (None, BLOBS * 1e40, BLOBS * 1e40),
        ("zscore", BLOBS * [1e200, 1e-200, 0] + [0, 0, 0.3], scale(BLOBS) * [1, 1, 0]),
    ],
)
def test_kmeans_is_lloyds_on_the_scaled_table(kind, data, scaled):
    ours = KMeans(3, init=data[:3], scale=kind).fit(data)
    theirs = cluster.KMeans(3, init=scaled[:3], n_init=1, tol=0).fit(scaled)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-5)
    assert ours.score(data) == pytest.approx(theirs.score(scaled), rel=1e-5)
    assert_allclose(ours.transform(data), theirs.transform(scaled), rtol=1e-4)
    for k, center in enumerate(ours.cluster_centers_):
        error = np.abs(center - data[ours.labels_ == k].mean(axis=0))
        assert np.all(error <= 1e-5 * np.ptp(data, axis=0) + 1e-14 * np.abs(center))


def test_kmeans_finds_blobs_and_warns_if_cut_short():
    assert metrics.adjusted_rand_score(KMeans(3).fit_predict(TABLE), CLASSES) == 1
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        KMeans(3, max_iter=1).fit(TABLE)


def plain_mrdca(views, medoids):
    """One run, with a medoid for each cluster. `views[j, i, h]` is d_j(i, h)."""
    weights, labels = np.ones((len(medoids), len(views))), None
    while True:
        costs = np.einsum("kj,jik->ik", weights, views[:, :, medoids])
        if np.array_equal(labels, costs.argmin(axis=1)):
            return labels, medoids, weights, costs.min(axis=1).sum()
        labels = costs.argmin(axis=1)
        totals = np.einsum("ik,jih->kjh", np.eye(len(medoids))[labels], views)
        medoids = np.einsum("kj,kjh->kh", weights, totals).argmin(axis=1)
        spreads = totals[np.arange(len(medoids)), :, medoids]
        weights = np.exp(np.log(spreads).mean(axis=1, keepdims=True)) / spreads


def views_of(rows, groups):
    """The distances from `rows` to those of TABLE, over each view's dispersion in TABLE."""
    return np.array(
        [
            cdist(rows[:, g], TABLE[:, g]) / cdist(TABLE[:, g], TABLE[:, g]).sum(axis=0).min()
            for g in groups
        ]
    )


def check_mrdca(fitted, views):
    labels, medoids, weights, criterion = plain_mrdca(views, [0, 1, 2])
    assert_array_equal(fitted.labels_, labels)
    assert_array_equal(fitted.medoid_indices_.ravel(), medoids)
    assert_allclose(fitted.weights_, weights, rtol=1e-4)
    assert fitted.criterion_ == pytest.approx(criterion, rel=1e-4)


def test_mrdca_follows_its_equations_and_assigns_new_rows():
    fitted = MRDCA(3, init=[0, 1, 2]).fit(TABLE)
    check_mrdca(fitted, views_of(TABLE, [[0], [1], [2]]))
    others = (TABLE[:117] + 2 * TABLE[3:]) / 3
    to_medoids = views_of(others, fitted.views_)[:, :, fitted.medoid_indices_.ravel()]
    costs = np.einsum("kj,jik->ik", fitted.weights_, to_medoids)
    assert_array_equal(fitted.predict(others), costs.argmin(axis=1))
    assert fitted.score(others) == pytest.approx(-costs.min(axis=1).sum(), rel=1e-4)


@pytest.mark.slow
def test_mrdca_takes_named_views_and_drops_a_constant_one():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(TABLE, columns=["a", "b", "c"]).assign(d=7.0)
    fitted = MRDCA(3, views=[["c", 0], ["d"], ["b"]], init=[0, 1, 2]).fit(frame)
    assert fitted.views_ == [[2, 0], [1]]
    check_mrdca(fitted, views_of(TABLE, fitted.views_))
    assert_array_equal(fitted.predict(frame), fitted.labels_)


@pytest.mark.slow
def test_mrdca_takes_matrices_that_are_not_symmetric():
    views = views_of(TABLE, [[0], [1], [2]]) * np.linspace(1, 2, 120) * 1e50
    fitted = MRDCA(3, metric="precomputed", init=[0, 1, 2]).fit(np.moveaxis(views, 0, -1))
    check_mrdca(fitted, views)
    assert not hasattr(fitted, "predict")
    with pytest.raises(ValueError, match="fitted to matrices"):
        fitted.set_params(metric="euclidean").predict(views[0])


@pytest.mark.slow
def test_mrdca_reaches_the_published_result_on_wine():
    X, y = datasets.load_wine(return_X_y=True)
    fitted = MRDCA(3).fit(X)
    assert fitted.criterion_ == pytest.approx(9.305180, rel=1e-5)
    assert metrics.adjusted_rand_score(y, fitted.labels_) == pytest.approx(0.830, abs=1e-3)


WAVE = np.sin(BLOBS[:, 0] / 2) + np.random.default_rng(0).normal(0, 0.1, 120)


def plain_grnn(queries, samples, targets, sigmas, leave_out=False):
    squared = cdist(queries / sigmas, samples / sigmas, "sqeuclidean")
    if leave_out:
        np.fill_diagonal(squared, np.inf)
    return softmax(-squared / 2, axis=1) @ targets


def plain_error(sigmas):
    rows = scale(BLOBS)
    return metrics.root_mean_squared_error(WAVE, plain_grnn(rows, rows, WAVE, sigmas, True))


def test_grnn_chooses_the_sigma_of_least_leave_one_out_error():
    fitted = GRNN().fit(TABLE, WAVE)
    assert fitted.leave_one_out_error() == pytest.approx(plain_error(fitted.sigma_), rel=1e-4)
    assert plain_error(fitted.sigma_) < 1.002 * min(map(plain_error, np.geomspace(0.01, 4, 300)))


def test_grnn_predicts_in_the_units_of_the_data():
    samples, queries = BLOBS * 1e30, BLOBS[::-1] * 1.1e30
    fitted = GRNN(2e30, scale=None).fit(samples, WAVE + 1.7e9)
    assert fitted.sigma_ == 2e30
    expected = plain_grnn(queries, samples, WAVE, 2e30)
    assert_allclose(fitted.predict(queries) - 1.7e9, expected, atol=1e-5)


@pytest.mark.slow
def test_grnn_fits_a_sigma_for_each_feature_and_several_targets():
    targets = np.column_stack([WAVE, 2 * WAVE])
    fitted = GRNN(per_feature=True).fit(TABLE, targets)
    assert plain_error(fitted.sigmas_) < 0.8 * plain_error(fitted.sigma_)
    assert fitted.feature_importances_.argmax() == 0
    expected = plain_grnn(scale(BLOBS), scale(BLOBS), targets, fitted.sigmas_)
    assert_allclose(fitted.predict(TABLE), expected, atol=1e-4)


NAMES = np.array(["ash", "beech", "cedar"])[CLASSES]


def test_perceptron_parts_each_class_from_the_others():
    fitted = Perceptron().fit(TABLE, NAMES)
    sums = TABLE @ fitted.coef_.T + fitted.intercept_
    assert_array_equal(sums >= 0, NAMES[:, None] == fitted.classes_)
    assert_allclose(fitted.decision_function(TABLE), sums, atol=1e-7)
    assert_array_equal(fitted.predict(TABLE), NAMES)
    assert fitted.mistakes_[-1] == 0


def test_perceptron_takes_a_round_for_each_partial_fit():
    shuffled = np.random.default_rng(0).permutation(NAMES)
    with pytest.warns(ConvergenceWarning, match="after 3 rounds"):
        whole = Perceptron(max_iter=3).fit(TABLE, shuffled)
    parts = Perceptron()
    for _ in range(3):
        parts.partial_fit(TABLE, shuffled, classes=["cedar", "ash", "beech"])
    assert_array_equal(parts.coef_, whole.coef_)


def test_neocognitron_recognises_moved_bars():
    images, labels = bars(0)
    fitted = Neocognitron().fit(images, labels)
    assert (fitted.preset_, fitted.image_shape_, fitted.n_planes_[2]) == ("digits", (12, 14), 20)
    # An image that was learnt has a cosine of 1 with its own plane, and a second plane only adds.
    assert fitted.score_samples(images).min() > 0.999
    moved = bars(2)[0]
    assert_array_equal(fitted.predict(moved), labels)

    inverted = Neocognitron(image_shape=(12, 14), pixel_range=(255, 0))
    inverted.fit((255 - images).reshape(20, -1).tolist(), labels)
    assert_array_equal(inverted.score_samples(255 - moved), fitted.score_samples(moved))

    assert_array_equal(fitted.score_samples(0 * images), 0)
    assert set(fitted.predict(0 * images)) == {"level"}
    with pytest.raises(ValueError, match=r"those learnt were \(12, 14\)"):
        fitted.predict(images.transpose(0, 2, 1))


@pytest.mark.slow
def test_neocognitron_reads_handwritten_digits():
    digits = datasets.load_digits()
    # The preset is made for digits with a margin, and these fill their frames.
    X, y = np.pad(digits.images, [(0, 0), (3, 3), (3, 3)]), digits.target
    assert Neocognitron().fit(X[:300], y[:300]).score(X[300:600], y[300:600]) > 0.8


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "chosen"), [("auto", "faces"), ("faces_paper", "faces_paper")])
def test_neocognitron_takes_larger_images(preset, chosen):
    images, labels = bars(0)
    fitted = Neocognitron(preset).fit(np.kron(images, np.ones((4, 4))), labels)
    assert fitted.preset_ == chosen
    assert_array_equal(fitted.predict(np.kron(bars(1)[0], np.ones((4, 4)))), labels)
