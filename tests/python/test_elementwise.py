"""Elementwise functions, operators and promotion."""

import itertools
import operator

import numpy as np
import pytest
from support import agree, assert_same, random

import sinew as sw

INTEGERS = [sw.int8, sw.int16, sw.int32, sw.int64, sw.uint8, sw.uint16, sw.uint32]
FLOATS = [sw.float32, sw.float64, sw.complex64, sw.complex128]
SPECIAL = np.array([0, -0.0, 0.1, 0.5, 1, -1, 1.5, 2.5, -7, np.inf, -np.inf, np.nan], np.float32)


def pairs(values):
    return np.repeat(values, len(values)), np.tile(values, len(values))


def test_functions_of_one_float():
    names = """abs acos acosh asin asinh atan atanh ceil cos cosh exp expm1 floor isfinite isinf
        isnan log log1p log2 log10 negative positive reciprocal round sign signbit sin sinh sqrt
        square tan tanh trunc logical_not real imag conj"""
    agree(lambda xp, x: {name: getattr(xp, name)(x) for name in names.split()}, SPECIAL)


def test_functions_of_two_floats():
    names = """add subtract multiply divide pow remainder atan2 hypot copysign logaddexp maximum
        minimum nextafter equal not_equal less less_equal greater greater_equal logical_and
        logical_or logical_xor"""

    def formulas(xp, a, b):
        found = {name: getattr(xp, name)(a, b) for name in names.split()}
        return found | {"floor": xp.where(xp.isfinite(a) & xp.isfinite(b), a // b, 0), "cube": a**3}

    agree(formulas, *pairs(SPECIAL))


@pytest.mark.parametrize("dtype", [np.int8, np.uint64])
def test_integers_keep_their_type_and_round_down(dtype):
    limits = np.iinfo(dtype)
    values = np.array([limits.min, limits.max, 0, 1, 2, 7, 70], dtype)
    values = np.append(values, np.array([-1, -7]).astype(dtype))

    def formulas(xp, a, b):
        names = "add sub mul floordiv mod and_ or_ xor lt"
        count = b & 127
        return {name: getattr(operator, name)(a, b) for name in names.split()} | {
            "left": a << count,
            "right": a >> count,
            "power": a ** (b & 7),
            "unary": xp.sign(a) + abs(a) * ~b - xp.floor(-a),
            "reflected": 100 - a,
            "clip": xp.clip(a, 2, 300),
        }

    agree(formulas, *pairs(values))


def test_complex_numbers():
    def formulas(xp, z, w):
        found = {name: getattr(xp, name)(z) for name in ("abs", "exp", "sign", "round", "conj")}
        return found | {"mixed": z * xp.real(w) / w + 2j, "equal": z == w}

    agree(formulas, random(9, dtype=np.complex64), random(9, dtype=np.complex64, seed=1))


def test_promotion_within_a_kind_is_numpys():
    for kind in (INTEGERS, FLOATS):
        for a, b in itertools.product(kind, kind):
            product = sw.ones(2, dtype=a) * sw.ones(2, dtype=b)
            assert product.dtype == sw.result_type(a, b) == np.result_type(a, b)
            assert sw.can_cast(a, b) == np.can_cast(a, b)


def test_numbers_take_the_type_of_the_array():
    assert (sw.ones(2, dtype=sw.int8) + 1).dtype == sw.int8
    assert (sw.ones(2, dtype=sw.float32) * np.float64(2)).dtype == sw.float32
    assert (sw.ones(2, dtype=sw.float64) * 1j).dtype == sw.complex128
    assert (sw.ones(2, dtype=sw.bool) + 1).dtype == sw.int64
    assert (sw.arange(2) / 2).dtype == (sw.arange(2) * 0.5).dtype == sw.float32
    assert float(sw.ones((), dtype=sw.float64) * 0.1) == 0.1


def test_integers_compare_exactly_with_any_number():
    def formulas(xp, x, small):
        return {"real": x > 16777216.0, "mirrored": x < 16777216.5, "outside": small < 256}

    agree(formulas, np.array([16777216, 16777217]), np.array([0, 255], np.uint8))


def test_a_write_changes_one_array():
    x = sw.asarray([1.0, 2.0])
    same, copy, earlier = x, sw.asarray(x, copy=True), x + 0
    x += np.array([1.0, 2.0])
    assert same is x
    assert_same(sw.stack([x, copy, earlier]), np.array([[2, 4], [1, 2], [1, 2]], np.float32))
