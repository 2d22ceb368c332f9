"""The standard's linear algebra, over the last two axes, with any batch axes before them."""

# ruff: noqa: F403

from ._factors import *
from ._linalg import *
from ._products import *
