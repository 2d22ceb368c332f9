"""Conversions, errors, stubs, and what is said when something is missing."""

import ast
import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from support import assert_same, random, run_program

import sinew as sw
from sinew import _core


@pytest.mark.parametrize("dtype", sw.__array_namespace_info__().dtypes().values(), ids=str)
def test_each_type_goes_to_the_device_and_back(dtype):
    host = np.arange(6).reshape(2, 3).astype(dtype)
    x = sw.asarray(host.T)
    assert_same(x, host.T)
    assert_same(sw.from_dlpack(np.from_dlpack(x)), host.T)
    assert_same(pickle.loads(pickle.dumps(copy.deepcopy(x))), host.T)
    assert_same(sw.asarray(host[1, 1]), host[1, 1])
    assert_same(sw.asarray(host.astype(dtype.newbyteorder())), host)


def test_pythons_numbers_take_the_default_types():
    found = [sw.asarray(each).dtype for each in (True, [1], [[1, 2.5]], 1j, [], [np.float32(1)])]
    assert found == [sw.bool, sw.int64, sw.float32, sw.complex64, sw.float32, sw.float32]


def test_the_host_and_the_device_share_no_memory():
    host = np.ones(3)
    x = sw.asarray(host)
    host[0] = np.asarray(x)[1] = 5
    assert x.tolist() == [1, 1, 1]
    with pytest.raises(ValueError, match="must copy"):
        sw.asarray(host, copy=False)
    with pytest.raises(ValueError, match="must be copied"):
        np.asarray(x, copy=False)


def test_numpy_leaves_its_operators_to_an_array():
    x = sw.asarray(random(3))
    assert isinstance(random(3) - x, sw.Array)
    assert isinstance(np.float32(2) * x, sw.Array)
    assert isinstance(random(3, 3) @ x, sw.Array)
    assert np.array_equal(np.exp(x), np.exp(random(3)))


def test_text():
    x = sw.asarray([[1.5, 2]])
    assert repr(x) == "Array([[1.5, 2. ]], dtype=float32)"
    assert f"{x} {x[0, 0]:.2f}" == "[[1.5 2. ]] 1.50"


@pytest.mark.parametrize(
    ("code", "kind", "message"),
    [
        ("x + x.T", ValueError, r"cannot broadcast \(2, 3\) with \(3, 2\)"),
        ("x @ x", ValueError, "inner extents differ"),
        ("x[0] += x", ValueError, "cannot hold"),
        ("x[0] = x", ValueError, "cannot broadcast"),
        ("x.reshape(4, -1)", ValueError, "cannot make"),
        ("sw.sum(x, axis=2)", np.exceptions.AxisError, "axis 2"),
        ("sw.max(x[:0], axis=0)", ValueError, "no elements"),
        ("sw.concat([x, x.T])", ValueError, "cannot join"),
        ("sw.linalg.inv(x)", ValueError, "square"),
        ("sw.zeros(-1)", ValueError, "negative"),
        ("sw.zeros((2**40, 2**40))", ValueError, "elements"),
        ("sw.zeros(1, device='gpu')", ValueError, "SINEW_DEVICE"),
        ("bool(x)", ValueError, "ambiguous"),
        ("float(x)", TypeError, "does not convert"),
        ("x & 1", TypeError, "bitwise_and does not take float32"),
        ("x * 1j < 0", TypeError, "less does not take complex64"),
        ("x + 'a'", TypeError, "unsupported operand"),
        ("sw.sin([1.0])", TypeError, "asarray"),
        ("sw.asarray(['a'])", TypeError, "no data type"),
        ("y = sw.arange(3); y /= 2", TypeError, "cannot hold float32"),
        ("sw.ones(1, dtype=sw.int8) + 128", OverflowError, "128 does not fit int8"),
        ("sw.Array()", TypeError, None),
    ],
)
def test_an_error_is_raised_at_its_line(code, kind, message):
    with pytest.raises(kind, match=message):
        exec(code, {"sw": sw, "x": sw.ones((2, 3))})


def test_a_missing_driver_is_named(tmp_path):
    program = """
        import sinew
        try:
            sinew.asarray([1, 2])
        except RuntimeError as failure:
            print(failure)
    """
    printed = run_program(program, OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="")
    assert "pocl-opencl-icd" in printed


def test_a_missing_library_is_named(tmp_path):
    (tmp_path / "libclblast.so.1").write_text("not a library")
    program = """
        try:
            import sinew
        except ImportError as failure:
            print(failure)
    """
    assert "apt-get install libclblast1" in run_program(program, LD_LIBRARY_PATH=str(tmp_path))


def test_a_device_without_double_refuses_it_at_once():
    program = """
        import sinew
        print("float64" in sinew.__array_namespace_info__().dtypes(), sinew.linspace(0, 1, 3))
        try:
            sinew.ones(2, dtype=sinew.float64)
        except TypeError as failure:
            print(failure)
    """
    assert run_program(program, SINEW_MODEST="1").startswith(
        "False [0.  0.5 1. ]\nthis device has no float64"
    )


def test_the_estimators_are_imported_at_their_first_use():
    program = "import sys, sinew; print('sklearn' in sys.modules, sinew.estimators.KMeans())"
    assert run_program(program) == "False KMeans()\n"


def test_the_stub_has_what_the_module_has():
    def names_in(body):
        named = (getattr(each, "target", each) for each in body)
        return {getattr(each, "name", None) or getattr(each, "id", "_") for each in named}

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse(Path(sw.__file__).with_name("_core.pyi").read_text(encoding="utf-8")).body
    assert public(names_in(stub)) == public(dir(_core)) | {"fft"}
    array = names_in(next(each for each in stub if getattr(each, "name", "") == "Array").body)
    assert public(array) == public(dir(sw.Array))
    assert array <= set(dir(sw.Array))
    exported = next(each.value for each in stub if isinstance(each, ast.Assign))
    assert set(ast.literal_eval(exported)) == set(_core.__all__)
