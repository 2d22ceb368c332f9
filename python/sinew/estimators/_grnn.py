"""The general regression neural network."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _parameters as checked
from ._base import FLOATS, Estimator, atomic
from ._device import Array, native, padded, piece_length, pieces
from ._scaling import Scale, Scaling

# Fewer queries at once would not fill a GPU, nor hide the copying of samples that it cannot hold.
_MIN_PIECE_QUERIES = 2048
# Each small number of queries would build kernels of its own, which round in their own way.
_MIN_PADDED_QUERIES = 32


class GRNN(MultiOutputMixin, RegressorMixin, Estimator):
    """Predicts a row's targets as a Gaussian-weighted mean of the training rows' targets.

    Parameters
    ----------
    sigma : float, default=None
        The kernel's width, in scaled units. None chooses the one of least leave-one-out error.
    per_feature : bool, default=False
        From that sigma, fits one for each feature.
    n_probes : int, default=2048
        The leave-one-out error is taken at this many random rows, or at all if there are no more.
    scale : {"zscore", "minmax"}, (low, high) or None, default="zscore"
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    sigma_ : float
        The one sigma for all features, given or chosen.
    sigmas_ : ndarray of shape (n_features,)
        The sigma that each feature has in the predictions.
    """

    def __init__(
        self,
        sigma: float | None = None,
        *,
        per_feature: bool = False,
        n_probes: int = 2048,
        scale: Scale = "zscore",
        random_state: checked.RandomState = 0,
    ) -> None:
        self.sigma = sigma
        self.per_feature = per_feature
        self.n_probes = n_probes
        self.scale = scale
        self.random_state = random_state

    @atomic
    def fit(self, X: ArrayLike, y: ArrayLike) -> "GRNN":
        """Keeps the rows and their targets, and finds the sigmas."""
        per_feature = checked.flag(self.per_feature, "per_feature")
        min_rows = 2 if per_feature or self.sigma is None else 1
        rows, targets = validate_data(
            self, X, y, dtype=FLOATS, multi_output=True, ensure_min_samples=min_rows
        )
        targets = check_array(targets, dtype=FLOATS, ensure_2d=False, input_name="y")
        self._target_shape = targets.shape[1:]
        targets = targets.reshape(len(targets), -1)
        self._scaling = Scaling.of(self.scale, rows)
        self._target_scaling = Scaling.keeping_shape(targets)
        self._samples = self._scaling.apply(rows)
        self._targets = self._target_scaling.apply(targets)
        self._probes = checked.count(self.n_probes, "n_probes")
        self._seed = checked.seed(self.random_state)

        unit = self._scaling.unit
        sigma = None if self.sigma is None else checked.positive(self.sigma, "sigma") / unit
        network = self._network(sigma, per_feature)
        self.sigma_ = network.sigma() * unit
        self.sigmas_ = np.array(network.sigmas()) * unit
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The estimates, with the columns that y had."""
        queries = self._checked_rows(X)
        network = self._fitted_network()
        most = network.most_queries()
        length = max(piece_length(self._samples.size, most), min(_MIN_PIECE_QUERIES, most))
        scaled = [
            network.predict(padded(rows, min(_MIN_PADDED_QUERIES, most)))[: len(rows)]
            for rows in map(self._scaling.apply, pieces(queries, length))
        ]
        return self._target_scaling.invert(np.concatenate(scaled)).reshape(-1, *self._target_shape)

    def leave_one_out_error(self) -> float:
        """The root of the mean squared error when each probe is predicted from all other rows."""
        return self._fitted_network().leave_one_out_error() * self._target_scaling.unit

    @property
    def feature_importances_(self) -> Array:
        """How much the leave-one-out error rises when each feature is scrambled.

        Reading it takes a pass over the rows for each feature.
        """
        network = self._fitted_network()
        scrambled = np.array([network.scrambled_error(j) for j in range(self.n_features_in_)])
        return (scrambled - network.leave_one_out_error()) * self._target_scaling.unit

    def _network(self, sigma: float | None, per_feature: bool) -> "native.Grnn":
        return native.Grnn(
            self._samples, self._targets, sigma, per_feature, self._probes, self._seed
        )

    def _fitted_network(self) -> "native.Grnn":
        check_is_fitted(self)
        network = self._network(self.sigma_ / self._scaling.unit, per_feature=False)
        network.set_sigmas((self.sigmas_ / self._scaling.unit).tolist())
        return network
