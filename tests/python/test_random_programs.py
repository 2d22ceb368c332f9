"""Random programs that hold, drop, view, write and read arrays, in Sinew and in NumPy."""

import random

import numpy as np
import pytest

import sinew as sw

STATEMENTS = [
    "{0} = {1} * 3 + {2}",
    "{0} = xp.where({1} > {2}, {0}, {1} - {n})",
    "{0} = {1} - xp.max({2}, axis={axis}, keepdims=True)",
    "{0} = xp.roll({1}, {n}, axis={axis}) ^ {2}",
    "{0} = {1} @ {2}",
    "{0} = xp.full((4, 4), {n})",
    "{0} = {1}",
    "{0} = {1}.T",
    "{0} = {1}[::-1]",
    "{0}, {1} = {1} + 1, {0} - 1",
    "{0} += {1}",
    "{0}[{n}] = {1}[:, {n}] + 0",
    "{0}[1:][{axis}] -= {1}[{n}, 0]",
    "{0}[{1} % 3 == 0] = {n}",
    "{0} = loop({n}, lambda t, x: x + x[t] * {2}, {1} + 0)",
    "{0} = loop({n}, lambda t, x: (x[1] + t, x[0]), ({1} + 0, {2} + 0))[{axis}]",
    "read.append(int({0}[{n}, 1]))",
    "compute({0}, {1})",
]


def python_loop(n, body, state):
    for t in range(n):
        state = body(t, state)
    return state


def run(program, xp, loop, compute):
    # Views alias each other only while their owner lives, so each statement's owners are kept.
    names = {name: xp.asarray(np.arange(16).reshape(4, 4) * ord(name)) for name in "abcd"}
    names |= {"xp": xp, "loop": loop, "compute": compute, "read": []}
    owners = []
    for statement in program:
        if statement.endswith((".T", "[::-1]")):
            owners.append(names[statement[4]])
        exec(statement, names)
    return names["read"], [names[name].tolist() for name in "abcd"]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 60))]
)
def test_sinew_and_numpy_agree(seed):
    draw = random.Random(seed)
    # Without its reads, a long program is cut into statements.
    choices, length = (STATEMENTS[:-2], 150) if seed % 4 == 3 else (STATEMENTS, 30)
    program = [
        draw.choice(choices).format(
            *draw.choices("abcd", k=3), n=draw.randrange(4), axis=draw.randrange(2)
        )
        for _ in range(length)
    ]
    with np.errstate(over="ignore"):
        expected = run(program, np, python_loop, lambda *_: None)
    assert run(program, sw, sw.loop, sw.eval) == expected, "\n".join(program)
