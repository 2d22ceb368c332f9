"""What the package's tests share. Each kernel takes a while to build, so cases run in batches."""

import os
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

import sinew as sw


def random(*shape, dtype=np.float32, seed=0):
    generator = np.random.default_rng([seed, *shape])
    values = generator.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.standard_normal(shape)
    return values.astype(dtype)


def assert_same(found, expected, tolerance=1e-5, name=""):
    assert isinstance(found, sw.Array), name
    found, expected = np.asarray(found), np.asarray(expected)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), name
    if found.dtype.kind in "fc":
        np.testing.assert_allclose(found, expected, tolerance, tolerance, err_msg=name)
    else:
        np.testing.assert_array_equal(found, expected, err_msg=name)


def agree(formulas, *arguments, tolerance=1e-5):
    """Checks that `formulas(xp, ...)`, a dictionary, is the same in Sinew and in NumPy."""
    with np.errstate(all="ignore"):
        expected = formulas(np, *(each.copy() for each in arguments))
    found = formulas(sw, *map(sw.asarray, arguments))
    sw.eval(found)
    for name in expected:
        assert_same(found[name], expected[name], tolerance, name)


@contextmanager
def counted():
    """The launches and the compilations of a block, and how far it raised the memory in use."""
    cost, profiler = SimpleNamespace(), sw.profiler
    before = profiler.number_launches(), profiler.number_compiles(), profiler.bytes_in_use()
    profiler.reset_peak()
    yield cost
    cost.launches = profiler.number_launches() - before[0]
    cost.compiles = profiler.number_compiles() - before[1]
    cost.bytes = profiler.peak_bytes() - before[2]


def run_program(text, **environment):
    """What a program prints, in a process of its own."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(text)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
