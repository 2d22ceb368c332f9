"""What each request means, and how connections share the map."""

import math
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import client as example
from client import frame
from harness import UNITS, Case, as_csv, floats, stream


class Meanings(Case):
    def test_the_server_learns_what_ubisom_train_does(self):
        values = stream(0, 3000)
        units, trace = self.train_offline(values, "--scale", "none", "--seed", 7)
        server = self.serve("--seed", 7)
        client = server.connect()
        with self.refused("NOT_TRAINED"):
            client.ask(get_last_bmu={})

        # Nothing is read until all is sent, and the request in the middle sees what came before.
        ends = [1, 2, 2, 19, 1000, 1001, 3000]
        for first, end in zip([0, *ends], ends, strict=False):
            client.socket.sendall(frame(train={"observations": values[2 * first : 2 * end]}))
            client.socket.sendall(frame(get_last_bmu={}) if end == 1000 else b"")
        for end in ends:
            self.assertEqual(client.receive().steps, end)
            if end == 1000:
                last = client.receive()
                self.assertEqual(last.y * 3 + last.x, trace[999]["winner"])

        state = server.connect().ask(request_map={})
        self.assertEqual((state.t, state.steps, list(state.map)), (3000, 3000, units))
        self.assertEqual(
            [state.average_quantization_error, state.average_neuron_utility, state.drift],
            floats(trace[-1][name] for name in ("error", "utility", "drift")),
        )
        for n in (0, 7, 10_000):
            winners = [each.y * 3 + each.x for each in client.ask(get_last_bmus={"n": n}).bmus]
            self.assertEqual(winners, [row["winner"] for row in trace[max(3000 - n, 0) :]])

        # An empty Init gives the first map again.
        self.assertTrue(client.ask(init={}).success)
        with self.refused("NOT_TRAINED"):
            client.ask(get_last_bmu={})
        client.ask(train={"observations": values})
        self.assertEqual(client.ask(request_map={}), state)

    def test_init_sets_each_parameter_and_set_map_only_the_units(self):
        values = stream(200, 500)
        flags = ["--rate", "0.7,0.3", "--radius", "0.9,0.1", "--beta", 0.6, "--scale", "none"]
        units, _ = self.train_offline(values, *flags, "--init", self.write("a.csv", as_csv(UNITS)))
        client = self.serve().connect()
        init = {
            "initial_learning_rate": 0.7,
            "final_learning_rate": 0.3,
            "initial_normalized_radius": 0.9,
            "final_normalized_radius": 0.1,
            "beta": 0.6,
            "initial_map": UNITS,
        }
        client.ask(init=init)
        client.ask(train={"observations": values})
        state = client.ask(request_map={})
        self.assertEqual(list(state.map), units)

        self.assertTrue(client.ask(set_map={"new_map": UNITS}).success)
        found = client.ask(request_bmu_process={"observation": [0.9, 0.8]})
        self.assertEqual((found.x, found.y), (2, 1))
        state.map[:] = UNITS
        self.assertEqual(client.ask(request_map={}), state)

        # The nearest unit is (0, 0), at a distance of 5.
        for omega, error in ((None, 5 / math.sqrt(2)), (10, 0.5)):
            client.ask(init={"omega": omega, "initial_map": UNITS})
            client.ask(train={"observations": [-3, -4]})
            self.assertAlmostEqual(client.ask(request_map={}).average_quantization_error, error, 5)

    def test_values_travel_in_the_units_of_the_data(self):
        values = floats(100 + 64 * x for x in stream(0, 400))
        table = self.write("table.csv", "low,high\n" + as_csv(values[400:]))
        for flags, names in ((["--range", "100,164"], ["", ""]), (["--range-from", table], None)):
            units, _ = self.train_offline(values, *flags)
            client = self.serve(*flags).connect()
            self.assertEqual(list(client.ask(hello={}).feature_names), names or ["low", "high"])
            client.ask(train={"observations": values})
            self.assertEqual(list(client.ask(request_map={}).map), units)
            client.ask(set_map={"new_map": [100 + 64 * x for x in UNITS]})
            found = client.ask(request_bmu_process={"observation": [130, 105]})
            self.assertEqual((found.x, found.y), (1, 0))

    def test_the_example_client_runs(self):
        command = [sys.executable, example.__file__, "--port", str(self.serve().port)]
        self.assertIn("After 20000 steps", subprocess.check_output(command, text=True))


class Crowds(Case):
    def test_producers_get_steps_of_their_own_and_the_map_follows_those(self):
        server = self.serve()

        def produce(number):
            client = server.connect()
            starts = range(1000 * number, 1000 * number + 600, number + 1)
            pieces = [stream(first, first + number + 1) for first in starts]
            client.socket.sendall(b"".join(frame(train={"observations": p}) for p in pieces))
            client.socket.shutdown(socket.SHUT_WR)
            return [(client.receive().steps, piece) for piece in pieces]

        def watch():
            client = server.connect()
            return [(server.get("/state")[0], client.ask(request_map={}).t) for _ in range(10)]

        with ThreadPoolExecutor(9) as pool:
            watchers = [pool.submit(watch) for _ in range(3)]
            acknowledged = sorted(ack for acks in pool.map(produce, range(6)) for ack in acks)
        for seen in (each.result() for each in watchers):
            self.assertEqual(seen, sorted((200, steps) for _, steps in seen))
        merged = []
        for steps, piece in acknowledged:
            merged += piece
            self.assertEqual(2 * steps, len(merged))
        units, _ = self.train_offline(merged, "--scale", "none")
        self.assertEqual(list(server.connect().ask(request_map={}).map), units)
        self.assertLess(server.metric("device_loops_total"), len(acknowledged) / 2)

    def test_steps_are_counted_from_the_init_that_another_connection_sends(self):
        server = self.serve()
        producer, other = server.connect(), server.connect()
        request = frame(train={"observations": stream(0, 1000)})
        with ThreadPoolExecutor(1) as pool:
            pool.submit(producer.socket.sendall, request * 2000)
            producer.receive()
            other.ask(init={})
            for _ in range(1999):
                producer.receive()
        steps = producer.ask(train={}).steps
        self.assertEqual(other.ask(request_map={}).steps, steps)
        self.assertLess(steps, 2_000_000)

    def test_a_flood_is_slowed_and_not_dropped_and_commands_get_through(self):
        server = self.serve()
        producer, watcher = server.connect(), server.connect()
        rows, requests = 500_000, 12
        request = frame(train={"observations": stream(0, 1000) * (rows // 1000)})
        seen, waiting = [0], []
        with ThreadPoolExecutor(1) as pool:
            pool.submit(producer.socket.sendall, request * requests)
            while seen[-1] < rows * requests:
                seen.append(watcher.ask(request_map={}).steps)
                waiting.append(server.metric("waiting_observations"))
        self.assertEqual(
            [producer.receive().steps // rows for _ in range(requests)], [*range(1, 13)]
        )
        self.assertTrue(any(steps % rows for steps in seen), "no command fell inside a Train")
        self.assertTrue(0 < max(waiting) <= rows, max(waiting))
