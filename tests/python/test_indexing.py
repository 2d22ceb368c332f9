"""Reading and writing through indices."""

import numpy as np
import pytest
from support import agree, assert_same, counted

import sinew as sw

X = np.arange(60, dtype=np.int32).reshape(3, 4, 5)
ROWS = np.array([2, -3, 2])
KEYS = [
    (1, -1),
    (..., slice(None, None, -2)),
    (None, slice(1, 9), None, -2, slice(4, 0, -3)),
    (slice(2, 1),),
    (slice(None), ROWS),
    (ROWS[:, None], slice(None), [0, -1]),
    (1, slice(None), ROWS),
    (X[0] % 3 == 0)[None].repeat(3, 0),
    (slice(None), X[0] > 11),
    True,
    np.zeros(0, bool),
]


def on_device(xp, key):
    items = key if isinstance(key, tuple) else (key,)
    return tuple(xp.asarray(each) if isinstance(each, np.ndarray) else each for each in items)


def test_reading():
    agree(lambda xp, x: {repr(key): x[on_device(xp, key)] for key in KEYS}, X)


def test_writing():
    def formulas(xp, x):
        found = {}
        for key in KEYS[:3] + KEYS[4:]:
            found[repr(key)] = changed = x.copy()
            changed[on_device(xp, key)] = -x[on_device(xp, key)]
        found["mask"] = masked = x.copy()
        masked[x[..., 0] > 20] = x[0, 0]
        return found

    agree(formulas, X)


def test_overlapping_sides_and_repeated_indices():
    x = sw.arange(5)
    x[1:] = x[:-1]
    x[sw.asarray([0, 0])] = sw.asarray([7, 8])
    assert_same(x, np.array([8, 0, 1, 2, 3]))


def test_views_share_their_elements_as_numpys_do():
    def formulas(xp, x):
        row, flat, element, chosen = x[1], xp.reshape(x, (-1,)), x[0, 1], x[[1]]
        x[1][2] = -1
        row += 100
        x.T[1:3] *= 2
        flat[flat < 2] = 9
        x[0, 0], x[2, 0] = x[2, 0], x[0, 0]
        column = x[:, 0]
        x[3] = 0
        del x
        return {"all": xp.concat([flat, row, column, chosen[0], xp.asarray(element)[None]])}

    agree(formulas, X[0])


def test_a_view_stays_where_its_index_was():
    x, i = sw.asarray(X[0]), sw.asarray(0)
    row = x[i]
    i += 1
    x[i] = row
    assert_same(x, X[0][[0, 0, 2, 3]])


def test_an_update_of_a_part_is_one_write():
    x = sw.asarray(X)
    x[1:] += 1
    assert sw.explain(x, graphs=True).partition("outputs")[0].count("= write") == 1


def test_an_index_on_the_device_outside_its_axis_reads_0():
    x = sw.asarray(X[0])
    assert x[sw.asarray([1, 1, 9]), sw.asarray([2, 5, 0])].tolist() == [7, 0, 0]


def test_elements_are_read_without_a_kernel_for_each():
    x = sw.asarray(X) + 1
    with counted() as cost:
        found = [int(x[place]) for place in np.ndindex(x.shape)]
    assert found == list(range(1, 61))
    assert cost.launches == 1


@pytest.mark.parametrize(
    "key",
    [
        3,
        -4,
        (0, 0, 0, 0),
        (..., ...),
        1.0,
        "a",
        [0, 3],
        np.array([True]),
        ([0, 1], [0, 1, 2]),
        2**70,
    ],
    ids=repr,
)
def test_a_bad_index_is_an_index_error(key):
    x = sw.asarray(X)
    with pytest.raises(IndexError):
        x[key]
    with pytest.raises(IndexError):
        x[key] = 0
