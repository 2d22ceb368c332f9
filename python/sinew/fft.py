"""The standard's Fourier transforms."""

from ._fft import *  # noqa: F403
