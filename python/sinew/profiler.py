"""Counters of the work that the process has done. Subtract two readings to measure some code."""

from ._core import bytes_in_use, number_compiles, number_launches, peak_bytes, reset_peak

__all__ = ["bytes_in_use", "number_compiles", "number_launches", "peak_bytes", "reset_peak"]
