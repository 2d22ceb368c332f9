"""Sinew's algorithms as scikit-learn estimators. They compute in float32, on Sinew's device."""

try:
    from sklearn.utils.validation import validate_data as _validate_data  # noqa: F401
except ImportError as _cause:
    raise ImportError(
        "sinew.estimators needs scikit-learn 1.6 or later. Install it with: "
        'pip install "scikit-learn>=1.6"'
    ) from _cause

from ._grnn import GRNN
from ._kmeans import KMeans
from ._mrdca import MRDCA
from ._neocognitron import Neocognitron
from ._perceptron import Perceptron
from ._som import SOM
from ._ubisom import UbiSOM

__all__ = ["GRNN", "MRDCA", "SOM", "KMeans", "Neocognitron", "Perceptron", "UbiSOM"]

# A pickle names its class by this, and so does not depend on the private modules.
for _name in __all__:
    globals()[_name].__module__ = __name__
