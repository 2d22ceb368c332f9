"""The peers in Python. Each module is a group, and has a `run_LIBRARY(size)` for each peer."""
