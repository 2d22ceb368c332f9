"""Checkpoints: what survives a stop, a crash and a mistake."""

import json
import signal
import struct
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

from client import frame
from harness import UNITS, Case, Server, as_csv, stream, until


def set_steps(path, steps):
    """Edits a model, by the layout in docs/programs.md."""
    _, contents, arrays = path.read_bytes().split(b"\n", 2)
    at = 0
    for entry in json.loads(contents)["arrays"]:
        if entry["name"] == "state.steps":
            arrays = arrays[:at] + struct.pack("<q", steps) + arrays[at + 8 :]
        at += entry["bytes"]
    body = contents + b"\n" + arrays
    path.write_bytes(b"sinew-model 1 %d %08x\n" % (len(body), zlib.crc32(body)) + body)


class Checkpoints(Case):
    def test_sigterm_keeps_all_that_was_acknowledged(self):
        server = self.serve("--state", "state")
        client = server.connect()
        self.assertEqual(client.ask(train={"observations": stream(0, 700)}).checkpoint_steps, 0)
        questions = [{"request_map": {}}, {"get_last_bmus": {"n": 700}}]
        answers = [client.ask(**each) for each in questions]
        first_run = client.ask(hello={}).run
        view = json.loads(server.get("/state")[1])
        rival = ["ubisom-server", "--port", 0, "--http-port", 0, "--state", "state"]
        self.assertIn("another server", self.execute(*rival, status=2))
        server.stop()
        self.assert_hangs_up(client, "STOPPING")

        for flags in (["--features", 3], ["--cols", 2], ["--seed", 1], ["--range", "0,2"]):
            self.assertIn("contradicts state/model", self.execute(*rival, *flags, status=2))

        again = Server(self, ["--state", "state"])
        client = again.connect()
        hello = client.ask(hello={})
        self.assertEqual((hello.first_step, hello.checkpoint_steps), (700, 700))
        self.assertNotEqual(hello.run, first_run)
        self.assertEqual([client.ask(**each) for each in questions], answers)
        self.assertEqual(json.loads(again.get("/state")[1]), view | {"run": f"{hello.run:x}"})

        # The checkpoint is a model like any other.
        client.ask(train={"observations": stream(700, 900)})
        units, _ = self.train_offline(stream(700, 900), "--resume", "state/model")
        self.assertEqual(list(client.ask(request_map={}).map), units)

    def test_sigterm_under_load_loses_no_acknowledged_step(self):
        server = self.serve("--state", "state")
        client = server.connect()
        request = frame(train={"observations": stream(0, 1000)})
        with ThreadPoolExecutor(1) as pool:
            pool.submit(client.socket.sendall, request * 3000)
            steps = [client.receive().steps for _ in range(100)][-1]
            server.stop()
        with self.refused("STOPPING"):
            while True:
                steps = client.receive().steps
        saved = self.serve("--state", "state").about["steps"]
        self.assertTrue(steps <= saved < steps + 1000, (steps, saved))

    def test_after_kill_9_sending_again_gives_the_map_of_an_unbroken_run(self):
        values = stream(0, 20_000)
        units, _ = self.train_offline(values, "--scale", "none")
        safe = 0
        for delay in (0, 0.003, 0.01):
            server = self.serve("--state", "state")
            client = server.connect()
            start = client.ask(hello={}).first_step
            self.assertGreaterEqual(start, safe)
            requests = b"".join(
                frame(train={"observations": values[2 * t : 2 * t + 40]}) + frame(checkpoint={})
                for t in range(start, start + 6000, 20)
            )
            with ThreadPoolExecutor(1) as pool:
                pool.submit(client.socket.sendall, requests)
                safe = [client.receive() for _ in range(6)][-1].steps
                time.sleep(delay)
                server.stop(signal.SIGKILL)

        self.write("state/.model.1-1.draft", "half")
        server = self.serve("--state", "state")
        self.assertEqual([path.name for path in (self.folder / "state").iterdir()], ["model"])
        send = ["ubisom", "send", "-", "--port", server.port, "--resume", "--checkpoint", "--json"]
        self.assertGreaterEqual(
            json.loads(self.execute(*send, feed=as_csv(values)))["passed_over"], safe
        )
        self.assertEqual(list(server.connect().ask(request_map={}).map), units)
        self.assertEqual(server.metric("checkpoint_steps"), 20_000)

    def test_the_timer_saves_and_a_failing_disk_is_reported_and_outlived(self):
        server = self.serve("--state", "state", "--checkpoint-interval", 1)
        client = server.connect()
        client.ask(train={"observations": stream(0, 10)})
        until(lambda: client.ask(train={}).checkpoint_steps == 10)

        (self.folder / "state").rename(self.folder / "away")
        before = client.ask(request_map={})
        for request in ({"checkpoint": {}}, {"init": {}}, {"set_map": {"new_map": UNITS}}):
            with self.refused("NOT_SAVED", "state/model"):
                client.ask(**request)
        self.assertEqual(client.ask(request_map={}), before)
        self.assertEqual(server.get("/health")[0], 503)
        client.ask(train={"observations": stream(10, 30)})
        until(lambda: server.metric("checkpoint_failures_total") > 3)

        (self.folder / "away").rename(self.folder / "state")
        until(lambda: server.get("/health")[0] == 200)
        client.ask(set_map={"new_map": UNITS})
        server.stop(signal.SIGKILL)
        state = self.serve("--state", "state").connect().ask(request_map={})
        self.assertEqual((state.steps, list(state.map)), (30, UNITS))

    def test_init_keeps_backups_and_a_damaged_checkpoint_is_left_alone(self):
        server = self.serve("--state", "state")
        client = server.connect()
        model = self.folder / "state/model"
        saved = []
        for steps in range(1, 8):
            client.ask(train={"observations": stream(0, steps)})
            client.ask(checkpoint={})
            saved.insert(0, model.read_bytes())
            client.ask(init={})
            client.ask(init={"beta": 0})
        backups = sorted(model.parent.glob("model.backup-*"))
        self.assertEqual([path.read_bytes() for path in backups], saved[:5])
        self.assertEqual(client.ask(hello={}).checkpoint_steps, 0)
        server.hang_up()
        server.stop(signal.SIGHUP)

        model.write_bytes(saved[0][:-1])
        flags = ["--features", 2, "--port", 0, "--http-port", 0, "--state", "state"]
        self.assertIn("state/model is damaged", self.execute("ubisom-server", *flags, status=2))
        self.assertEqual(model.read_bytes(), saved[0][:-1])

    def test_a_model_of_ubisom_train_is_served_and_t_saturates(self):
        units, _ = self.train_offline(stream(0, 100), "--scale", "none")
        set_steps(self.folder / "ubisom-out/model", 2**32 - 5)
        server = Server(self, ["--state", "ubisom-out"])
        client = server.connect()
        self.assertEqual(list(client.ask(request_map={}).map), units)
        self.assertEqual(client.ask(train={"observations": stream(0, 10)}).steps, 2**32 + 5)
        state = client.ask(request_map={})
        self.assertEqual((state.t, state.steps), (2**31 - 1, 2**32 + 5))
        self.assertEqual(json.loads(server.get("/state")[1])["first_sample"], 2**32 - 4)
