"""The perceptron."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _parameters as checked
from ._base import FLOATS, Estimator, atomic, warn
from ._device import Array, native, piece_length, pieces
from ._scaling import FAR_RANGES, Scale, Scaling

_MAX_PIECE_ROWS = 2**18
# The steps of a small layer are a chain, which a GPU takes no faster than a CPU.
_MAX_PIECE_STEPS = 2**20


class Perceptron(ClassifierMixin, Estimator):
    """Rosenblatt's single layer, with a neuron for each class.

    Parameters
    ----------
    max_iter : int, default=1000
        The limit of rounds. A round shows ten random rows for each that there is, and `fit` ends
        after the first that leaves every neuron right on every row.
    rate : float, default=0.001
        It only scales the weights, since they start at 0.
    scale : {"zscore", "minmax"}, (low, high) or None, default="zscore"
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
    intercept_ : ndarray of shape (n_classes,), or (1,) for two classes
        `decision_function` is `X @ coef_.T + intercept_`, with X in the data's units.
    mistakes_ : ndarray of shape (n_iter_,)
        The rows that some neuron got wrong after each round of the last `fit` or `partial_fit`.
    n_iter_ : int
    """

    def __init__(
        self,
        *,
        max_iter: int = 1000,
        rate: float = 0.001,
        scale: Scale = "zscore",
        random_state: checked.RandomState = 0,
    ) -> None:
        self.max_iter = max_iter
        self.rate = rate
        self.scale = scale
        self.random_state = random_state

    @atomic
    def fit(self, X: ArrayLike, y: ArrayLike) -> "Perceptron":
        """Trains from weights of 0."""
        rows, labels = validate_data(self, X, y, dtype=FLOATS)
        check_classification_targets(labels)
        self._start(np.unique(labels), Scaling.of(self.scale, rows, FAR_RANGES))
        self._train(rows, labels, checked.count(self.max_iter, "max_iter"))
        if self.mistakes_[-1] > 0:
            warn(
                f"{self.mistakes_[-1]} rows are still wrong after {self.n_iter_} rounds. It may be "
                "that no plane parts each class from all the others. max_iter allows more.",
                ConvergenceWarning,
            )
        return self

    @atomic
    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None
    ) -> "Perceptron":
        """Takes one round on these rows. The first call must name all the `classes`."""
        is_first = not self.__sklearn_is_fitted__()
        rows, labels = validate_data(self, X, y, dtype=FLOATS, reset=is_first)
        check_classification_targets(labels)
        if is_first:
            if classes is None:
                raise ValueError("classes must be passed on the first call to partial_fit.")
            self._start(unique_labels(classes), self._stream_scaling(rows))
        elif classes is not None and not np.array_equal(unique_labels(classes), self.classes_):
            raise ValueError(f"classes={classes!r} differs from the first call's {self.classes_}.")
        if len(unknown := np.setdiff1d(labels, self.classes_)) > 0:
            raise ValueError(f"y has labels that are not among the classes: {unknown}.")
        self._train(rows, labels, 1)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Each neuron's sum. With two classes, the second's less the first's."""
        sums = self._contrasted(self._neuron_sums(X).T).T * self._rate
        return sums.ravel() if len(self.classes_) == 2 else sums

    def predict(self, X: ArrayLike) -> Array:
        """The class whose neuron has the greatest sum."""
        sums = self._neuron_sums(X)
        return self.classes_[sums.argmax(axis=1)]

    @property
    def coef_(self) -> Array:
        return self._weights()[:, :-1] / self._scaling.span

    @property
    def intercept_(self) -> Array:
        return self._weights()[:, -1] - self.coef_ @ self._scaling.offset

    def _start(self, classes: Array, scaling: Scaling) -> None:
        if len(classes) < 2:
            raise ValueError(f"There must be at least 2 classes, and there is 1 class: {classes}.")
        self.classes_ = classes
        self._scaling = scaling
        self._seed = checked.seed(self.random_state)
        self._corrections = np.zeros((len(classes), self.n_features_in_ + 1), np.float32)
        self._rounds = 0

    def _train(self, X: Array, y: Array, rounds: int) -> None:
        self._rate = checked.positive(self.rate, "rate")
        patterns = self._scaling.apply(X)
        labels = np.searchsorted(self.classes_, y).astype(np.int32)
        steps = native.perceptron_showings * len(patterns)
        length = piece_length(steps * self._corrections.size, _MAX_PIECE_STEPS // steps)
        mistakes = []
        for first in range(0, rounds, length):
            count = min(length, rounds - first)
            self._corrections, wrong = native.train_perceptron(
                self._corrections, self._rounds, patterns, labels, count, self._seed
            )
            self._rounds += len(wrong)
            mistakes.append(wrong)
            if wrong[-1] == 0:
                break
        self.mistakes_ = np.concatenate(mistakes)
        self.n_iter_ = len(self.mistakes_)

    def _neuron_sums(self, X: ArrayLike) -> Array:
        """Over the rate."""
        parts = pieces(self._checked_rows(X), piece_length(self._corrections.size, _MAX_PIECE_ROWS))
        return np.concatenate(
            [native.neuron_sums(self._corrections, self._scaling.apply(rows)) for rows in parts]
        )

    def _weights(self) -> Array:
        check_is_fitted(self)
        return self._rate * self._contrasted(self._corrections.astype(np.float64))

    def _contrasted(self, by_neuron: Array) -> Array:
        """scikit-learn gives two classes one decision."""
        return np.diff(by_neuron, axis=0) if len(self.classes_) == 2 else by_neuron
