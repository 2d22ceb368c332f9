"""The Neocognitron."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _parameters as checked
from ._base import FLOATS, Estimator, atomic, warn
from ._device import Array, native, piece_length, pieces
from ._scaling import Scaling

_MAX_DIGIT_SIDE = 32
# About what a plane of the last layer, and of the two stages, costs for one image.
_PLANE_TERMS = 2**14
# Enough images at once to fill a GPU, and to be worth reading the weights for on a CPU.
_MIN_PIECE_IMAGES, _MAX_PIECE_IMAGES = 128, 4096


class Neocognitron(ClassifierMixin, Estimator):
    """Fukushima's network, which learns small grey images from a few examples of each class.

    X has the shape (n_images, height, width), or an image a row. The images are stretched to the
    preset's square.

    Parameters
    ----------
    preset : {"auto", "digits", "faces", "faces_paper"}, default="auto"
        "auto" is "digits" up to 32 pixels a side, and else "faces". "digits" expects light strokes
        on black, with a margin around them as in MNIST.
    image_shape : (height, width), default=None
        Of the image in a row of X. None stands for a square.
    pixel_range : (black, white), default=None
        None stands for 0, or the least pixel in training if that is negative, and the greatest.
        (255, 0) inverts bytes.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    image_shape_ : (int, int)
    preset_ : str
    n_planes_ : (int, int, int)
        The planes of S1, S2 and S3.
    """

    def __init__(
        self,
        preset: Literal["auto", "digits", "faces", "faces_paper"] = "auto",
        *,
        image_shape: tuple[int, int] | None = None,
        pixel_range: tuple[float, float] | None = None,
    ) -> None:
        self.preset = preset
        self.image_shape = image_shape
        self.pixel_range = pixel_range

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.classifier_tags.poor_score = True  # scikit-learn's yardstick is not made of images.
        return tags

    @atomic
    def fit(self, X: ArrayLike, y: ArrayLike) -> "Neocognitron":
        """Grows the two stages, and a last plane for each image."""
        preset = checked.choice(self.preset, "preset", ("auto", "digits", "faces", "faces_paper"))
        flat, shape = _flattened(X)
        rows, labels = validate_data(self, flat, y, dtype=FLOATS)
        check_classification_targets(labels)
        self.image_shape_ = self._shape_of_images(shape)
        if preset == "auto":
            preset = "digits" if max(self.image_shape_) <= _MAX_DIGIT_SIDE else "faces"
        self.preset_ = preset
        self._scaling = self._pixel_scaling(rows)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        self._commonest = int(np.bincount(numbers).argmax())
        self._model = native.Neocognitron.train(
            self._images(rows), numbers.astype(np.int32), preset
        )
        self.n_planes_ = self._model.planes()
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Each image's class. An unknown one, to which no plane responds, gets the commonest."""
        numbers = self._recognise(X)[0]
        return self.classes_[np.where(numbers < 0, self._commonest, numbers)]

    def score_samples(self, X: ArrayLike) -> Array:
        """How well each image matches its predicted class: about 1 at best, and 0 if unknown."""
        return self._recognise(X)[1]

    def _shape_of_images(self, shape_in_x: tuple[int, int] | None) -> tuple[int, int]:
        pixels = self.n_features_in_
        if self.image_shape is not None:
            height, width = (
                checked.count(side, "image_shape")
                for side in _pair(self.image_shape, "image_shape")
            )
            if height * width != pixels or shape_in_x not in (None, (height, width)):
                raise ValueError(
                    f"image_shape is {(height, width)}, but an image in X has "
                    f"{shape_in_x or pixels} pixels."
                )
            return height, width
        if shape_in_x is not None:
            return shape_in_x
        if (side := math.isqrt(pixels)) ** 2 == pixels:
            return side, side
        warn(f"{pixels} pixels make no square, so they count as one row. Set image_shape.", depth=1)
        return 1, pixels

    def _pixel_scaling(self, X: Array) -> Scaling:
        if self.pixel_range is None:
            black, white = min(0.0, float(X.min())), float(X.max())
            if black == white:
                raise ValueError("The images are blank, so there is nothing to learn.")
        else:
            black, white = map(float, _pair(self.pixel_range, "pixel_range"))
            if black == white or not math.isfinite(white - black):
                raise ValueError(f"pixel_range must be two different numbers: {self.pixel_range}.")
        return Scaling(np.array(black), np.array(white - black))

    def _images(self, rows: Array) -> Array:
        return self._scaling.apply(rows).reshape(-1, *self.image_shape_)

    def _recognise(self, X: ArrayLike) -> tuple[Array, Array]:
        check_is_fitted(self)
        flat, shape = _flattened(X)
        if shape not in (None, self.image_shape_):
            raise ValueError(f"The images are {shape}, and those learnt were {self.image_shape_}.")
        length = piece_length(sum(self.n_planes_) * _PLANE_TERMS, _MAX_PIECE_IMAGES)
        parts = pieces(self._checked_rows(flat), max(length, _MIN_PIECE_IMAGES))
        found = (self._model.recognise(self._images(rows)) for rows in parts)
        numbers, scores = map(np.concatenate, zip(*found, strict=True))
        return numbers, scores

    def _restore_model(self, state: dict[str, Array]) -> None:
        self._model = native.Neocognitron.restore(state, self.preset_)


def _flattened(X: Any) -> tuple[Any, tuple[int, int] | None]:
    """X with an image a row, and the images' shape if X had it."""
    array = X if hasattr(X, "ndim") else np.asarray(X)
    if array.ndim != 3:
        return X, None
    count, height, width = array.shape
    return np.reshape(array, (count, height * width)), (height, width)


def _pair(value: Any, name: str) -> Any:
    if np.shape(value) != (2,):
        raise ValueError(f"{name} must be a pair of numbers, not {value!r}.")
    return value
