"""`loop`, `grad` and `jit`."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import assert_same, counted, random

import sinew as sw


def slopes(f, x):
    """Central differences of a function of NumPy's."""
    steps = 1e-6 * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(f(x + step) - f(x - step)) / 2e-6 for step in steps], x.shape)


def python_loop(n, body, state):
    for t in range(n):
        state = body(t, state)
    return state


def test_a_loop_is_traced_once_and_carries_a_tree():
    def run(loop, xp, rows):
        calls = []

        def body(t, state):
            calls.append(t)
            table, (same, total) = state["table"], state["rest"]
            table[t] = rows[t] * total + same
            return {"rest": (same, total + xp.max(rows[-1 - t])), "table": table}

        start = {"table": xp.zeros_like(rows), "rest": (rows[0], xp.ones((), dtype=rows.dtype))}
        return loop(5, body, start), len(calls)

    expected, _ = run(python_loop, np, random(5, 3))
    found, calls = run(sw.loop, sw, sw.asarray(random(5, 3)))
    assert calls == 1
    assert_same(found["table"], expected["table"])
    with counted() as cost:
        assert_same(found["rest"][1], expected["rest"][1])
    assert cost.launches == 0


def test_loops_nest_and_take_a_count_from_the_device():
    def outer(i, total):
        return sw.loop(i, lambda j, inner: inner + i * j, total)

    assert int(sw.loop(6, outer, 0)) == sum(i * j for i in range(6) for j in range(i))


def test_a_number_in_the_state_takes_the_type_of_the_body():
    x = sw.asarray(np.array([0.1, 0.2]))
    assert float(sw.loop(2, lambda t, total: total + x[t], 0)) == 0.1 + 0.2


def test_the_gradient_of_a_loop_with_writes():
    def miss(loop, xp, k):
        def step(t, state):
            angle, speed = state
            speed = speed - 0.1 * k * xp.sin(angle)
            speed[0] *= 0.9
            return angle + 0.1 * speed, speed

        return xp.sum(loop(20, step, (xp.ones_like(k), xp.zeros_like(k)))[0] ** 2)

    k = random(4, dtype=np.float64)
    value, slope = sw.value_and_grad(lambda k: miss(sw.loop, sw, k))(k)
    assert_same(value, miss(python_loop, np, k))
    assert_same(slope, slopes(lambda k: miss(python_loop, np, k), k))


def test_gradients_of_trees_and_of_several_arguments():
    def loss(layer, x, scale):
        return sw.sum(layer["w"] * x + layer["b"] * sw.stop_gradient(x)) * scale

    w, b, x = (random(3, seed=seed) for seed in range(3))
    by_layer, by_x = sw.grad(loss, (0, 1))({"w": w, "b": b}, x, scale=2)
    assert_same(sw.stack([by_layer["w"], by_layer["b"], by_x]), 2 * np.stack([x, x, w]))


def test_gradients_nest_and_see_what_an_inner_one_captures():
    def outer(x):
        return x * sw.grad(lambda y: x * x * y**3)(x)

    assert float(sw.grad(outer)(2.0)) == 15 * 2**4


def test_a_remainder_has_slope_1_at_a_multiple():
    assert float(sw.grad(lambda x: x % 2 + x % -2)(4.0)) == 2


def test_the_gradient_of_a_solver():
    a, b = random(3, 3, dtype=np.float64), random(3, dtype=np.float64)
    loss = sw.jit(lambda a: sw.sum(sw.linalg.solve(a, sw.asarray(b))))
    assert loss(a).shape == ()
    assert_same(sw.grad(loss)(a), slopes(lambda a: np.linalg.solve(a, b).sum(), a))


def test_jit_traces_once_for_each_shape_type_and_constant():
    calls = []

    @sw.jit
    def scaled(x, by=2):
        calls.append(by)
        return {"x": x * by, "by": by}

    for seed in range(3):
        assert_same(scaled(sw.asarray(random(3, seed=seed)))["x"], 2 * random(3, seed=seed))
    assert scaled(sw.ones(4))["x"].shape == (4,)
    assert scaled(sw.arange(4), by=3)["x"].dtype == sw.int64
    assert scaled(sw.arange(4), by=3.0)["x"].dtype == sw.float32
    assert scaled(sw.arange(4), by=3)["by"] == 3
    assert calls == [2, 2, 3, 3.0]


def test_jit_inside_a_gradient_keeps_nothing_that_is_traced():
    captured = []
    inner = sw.jit(lambda y: y * captured[-1])

    def square(x):
        captured.append(x)
        return inner(x)

    assert [float(sw.grad(square)(x)) for x in (3.0, 5.0)] == [6, 10]


def test_misuse_is_refused_at_its_line():
    x, leaked = sw.ones(3), []

    def changes_outside(t, state):
        x[0] = 2
        return state

    with pytest.raises(RuntimeError, match="changes an array from outside"):
        sw.loop(2, changes_outside, x)
    with pytest.raises(TypeError, match="has no value yet"):
        sw.jit(lambda y: y if y[0] > 0 else -y)(x)
    with pytest.raises(ValueError, match=r"shape from \(3,\) to \(2,\)"):
        sw.loop(2, lambda t, y: y[1:], x)
    with pytest.raises(TypeError, match="type from int64 to float32"):
        sw.loop(2, lambda t, y: y / 2, sw.arange(3))
    with pytest.raises(TypeError, match="structure"):
        sw.loop(2, lambda t, y: (y, y), x)
    with pytest.raises(TypeError, match="one real float"):
        sw.grad(sw.sin)(x)
    with pytest.raises(TypeError, match="floating arguments"):
        sw.grad(sw.sum)(sw.arange(3))
    sw.jit(leaked.append)(x)
    with pytest.raises(RuntimeError, match="used outside it"):
        leaked[0] + 1


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_of_the_manual(page):
    text = (Path(__file__).parents[2] / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    if not blocks:
        pytest.skip("the page has no Python")
    # Each example ends with an assertion of its own.
    exec("\n".join(blocks), {})
