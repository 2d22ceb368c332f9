"""What runs, when it runs, and what it keeps."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_same, counted, random, run_program

import sinew as sw


def test_lines_fuse_and_nothing_runs_before_a_read():
    host = random(1000)
    x = sw.asarray(host)
    with counted() as cost:
        y = 2 * x + 1
        y = sw.maximum(y, 0)
        y -= x
        assert "kernel void" in sw.explain(y)
    assert cost.launches == cost.compiles == 0
    with counted() as cost:
        assert_same(y, np.maximum(2 * host + 1, 0) - host)
    assert (cost.launches, cost.bytes) == (1, host.nbytes)


def test_what_python_holds_is_stored_with_what_is_read():
    held = sw.asarray(random(1000)) * 3
    sw.eval(held + 1)
    with counted() as cost:
        assert_same(held, random(1000) * 3)
    assert cost.launches == 0


def test_a_held_formula_over_pairs_is_not_stored_for_one_use():
    host = random(4000)
    x = sw.asarray(host)
    with counted() as cost:
        gaps = abs(x[:, None] - x)
        assert_same(sw.max(gaps, axis=1), np.maximum(host - host.min(), host.max() - host))
    assert cost.bytes < 1 << 20


def test_an_array_that_is_replaced_gives_up_its_buffer():
    x = sw.asarray(np.ones(100_000, np.float32))
    with counted() as cost:
        for _ in range(3):
            x = 2 * x
            sw.eval(x)
            x[7] = 1
            sw.eval(x)
    assert cost.bytes == 0
    before = x + 0
    x = 2 * x
    sw.eval(x)
    assert (float(x[0]), float(x[7]), float(before[0])) == (16, 2, 8)


def test_a_loop_stops_compiling_once_it_repeats():
    x, y = sw.asarray(np.arange(50)), sw.asarray(np.ones(50, np.int64))
    a, b = np.arange(50), np.ones(50, np.int64)

    def run(x, y, steps):
        for step in range(steps):
            x = (x + y * step) ^ y
            y = y * 3 - x + 1
        return x, y

    x, y = run(x, y, 200)
    with counted() as cost:
        x, y = run(x, y, 5000)
    assert cost.compiles <= 1  # for the steps that join the two runs
    assert 0 < cost.launches < 500
    assert cost.bytes <= 4 * a.nbytes
    assert_same(y, run(*run(a, b, 200), 5000)[1])


def test_elements_that_are_kept_do_not_keep_their_arrays():
    x, history = sw.asarray(np.ones(100_000, np.float32)), []
    with counted() as cost:
        for _ in range(1000):
            x = x + 1
            sw.eval(x)
            history.append(x[3])
    assert [float(each) for each in history[::111]] == list(range(2, 1002, 111))
    assert cost.bytes < 1000 * 400_000 / 5


@pytest.mark.slow
def test_a_million_steps_keep_flat_memory():
    printed = run_program("""
        import resource, sinew as sw
        x = sw.zeros(100, dtype=sw.int64)
        for step in range(1_000_000):
            x = x + step % 7 - 1
            if step in (100_000, 999_999):
                usage = resource.getrusage(resource.RUSAGE_SELF)
                print(usage.ru_maxrss, sw.profiler.peak_bytes(), sw.profiler.number_compiles())
        print(int(x[5]))
    """)
    early, late, (total,) = ([int(n) for n in line.split()] for line in printed.splitlines())
    assert late[0] - early[0] < 4096
    assert late[1:] == early[1:]
    assert total == sum(step % 7 - 1 for step in range(1_000_000))


def test_pending_uploads_stay_within_the_memory():
    printed = run_program(
        """
        import numpy as np, sinew as sw
        total = sw.zeros(1 << 18)
        for _ in range(100):
            total += np.ones(1 << 18, np.float32)
        print(float(total[9]))
        try:
            sw.eval(sw.ones(1 << 24) + total[0])
        except MemoryError:
            print(float(total[9]))
        """,
        SINEW_MEMORY_LIMIT=str(24 << 20),
    )
    assert printed.split() == ["100.0", "100.0"]


def test_a_long_chain_is_freed_without_recursion():
    def chain(x):
        for _ in range(200_000):
            x = -x
        return x

    assert sw.jit(chain)(sw.ones(3)).shape == (3,)


def test_threads_share_arrays():
    shared = sw.asarray(random(1000)) * 3

    def work(seed):
        x = sw.asarray(random(1000, seed=seed))
        for _ in range(50):
            x = x + shared
            sw.eval(x)
        return x

    with ThreadPoolExecutor(4) as pool:
        for seed, x in enumerate(pool.map(work, range(4))):
            assert_same(x, random(1000, seed=seed) + 150 * random(1000), 1e-4)


def test_ctrl_c_ends_a_long_loop_while_other_threads_run():
    """The loop would never end, so only a thread that runs meanwhile can send the signal."""
    printed = run_program("""
        import os, signal, threading, time, sinew as sw
        def interrupt():
            while sw.profiler.number_launches() < 3:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        start = sw.asarray([1, 2, 3])
        threading.Thread(target=interrupt).start()
        endless = sw.loop(2**60, lambda t, x: x * 3 + t, start)
        try:
            endless.tolist()
        except KeyboardInterrupt:
            for _ in range(200):
                start = start[::-1]
            print(start.tolist())
    """)
    assert printed == "[1, 2, 3]\n"
