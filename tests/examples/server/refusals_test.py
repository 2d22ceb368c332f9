"""Bad input, the limits, and who may come in."""

import math
import socket
import time

from client import frame
from harness import TOKEN, UNITS, Case, stream, until


class BadInput(Case):
    def test_a_bad_request_is_refused_in_its_turn_and_changes_nothing(self):
        server = self.serve("--state", "state")
        client = server.connect()
        client.ask(train={"observations": stream(0, 60)})
        client.ask(checkpoint={})
        before = (self.folder / "state/model").read_bytes()

        cases = [
            ("WRONG_LENGTH", "not 3", {"train": {"observations": [0, 0, 0]}}),
            ("WRONG_LENGTH", "not 4", {"request_bmu_process": {"observation": [0] * 4}}),
            ("WRONG_LENGTH", "not 0", {"request_bmu_process": {}}),
            ("WRONG_LENGTH", "not 14", {"set_map": {"new_map": [0] * 14}}),
            ("WRONG_LENGTH", "not 0", {"set_map": {}}),
            ("WRONG_LENGTH", "not 10", {"init": {"initial_map": [0] * 10}}),
            ("BAD_VALUE", "unit 5", {"init": {"initial_map": [*UNITS[1:], 1e300]}}),
            ("BAD_PARAMETER", "10000", {"get_last_bmus": {"n": 10_001}}),
            ("UNKNOWN_REQUEST", "", {}),
        ]
        for bad in (math.nan, math.inf, -1e30):
            cases += [
                (
                    "BAD_VALUE",
                    "observation 1, feature 0",
                    {"train": {"observations": [0, 0, bad, 0]}},
                ),
                ("BAD_VALUE", "feature 1", {"request_bmu_process": {"observation": [0, bad]}}),
                ("BAD_VALUE", "unit 5", {"set_map": {"new_map": [*UNITS[1:], bad]}}),
                ("BAD_VALUE", "unit 5", {"init": {"initial_map": [*UNITS[1:], bad]}}),
            ]
        ranges = {"beta": (-0.1, 1.1), "omega": (0, -1, math.inf)}
        for end in ("initial", "final"):
            ranges |= {f"{end}_learning_rate": (0, 1.1), f"{end}_normalized_radius": (0, 1.1)}
        for name, values in ranges.items():
            cases += [("BAD_PARAMETER", name, {"init": {name: x}}) for x in (*values, math.nan)]

        client.socket.sendall(b"".join(frame(train={}) + frame(**each) for *_, each in cases))
        for error_type, words, request in cases:
            self.assertEqual(client.receive().steps, 60)
            with self.subTest(request), self.refused(error_type, words):
                client.receive()
        self.assertEqual(server.metric('errors_total{type="WRONG_LENGTH"}'), 6)

        for error_type, broken in [
            ("BROKEN_FRAME", b"\x03\xff\xff\xff"),
            ("BROKEN_FRAME", b"\xff" * 11),
            ("BROKEN_FRAME", b"\x80"),
            ("BROKEN_FRAME", frame(train={"observations": [0, 0]})[:-1]),
            ("BROKEN_FRAME", b"POST / HTTP/1.1\r\n".ljust(81) + frame(init={})),
            ("FRAME_TOO_LONG", b"\x81\x80\x80\x08" + bytes(1 << 20)),
            ("FRAME_TOO_LONG", b"\xff" * 9 + b"\x01"),
        ]:
            with self.subTest(broken[:20]):
                other = server.connect()
                other.socket.sendall(frame(train={}) + broken)
                other.socket.shutdown(socket.SHUT_WR)
                self.assertEqual(other.receive().steps, 60)
                self.assert_hangs_up(other, error_type)

        for byte in frame(checkpoint={}):
            client.socket.sendall(bytes([byte]))
            time.sleep(0.01)
        self.assertEqual(client.receive().steps, 60)
        self.assertEqual((self.folder / "state/model").read_bytes(), before)
        self.assertEqual([path.name for path in (self.folder / "state").iterdir()], ["model"])

    def test_connections_are_limited_in_number_and_in_idle_time(self):
        server = self.serve("--max-connections", 2, "--idle-timeout", 2)
        silent, busy = server.connect(), server.connect()
        silent.socket.sendall(b"\x7f")
        self.assert_hangs_up(server.connect(), "TOO_MANY_CONNECTIONS")
        while server.metric("connections") == 2:
            self.assertEqual(busy.ask(hello={}).idle_seconds, 2)
            time.sleep(0.1)
        self.assert_hangs_up(silent, "IDLE")
        with self.refused("NOT_SAVED", "--state"):
            busy.ask(checkpoint={})
        self.assertEqual(server.connect().ask(request_map={}).t, 0)

    def test_a_client_that_never_reads_is_not_read_and_holds_nobody_up(self):
        server = self.serve()
        deaf, other = server.connect(), server.connect()
        other.ask(train={"observations": stream(0, 10_000)})
        deaf.socket.sendall(frame(get_last_bmus={"n": 10_000}) * 2000)  # For 120 MB of replies.

        def has_settled():
            before = server.metric("requests_total")
            other.ask(request_map={})
            time.sleep(0.3)
            return server.metric("requests_total") == before + 1

        until(has_settled)
        self.assertLess(server.metric("requests_total"), 1000)
        server.stop()

    def test_bad_usage_names_its_cause(self):
        self.write("short", "secret\n")
        self.write("three.csv", "1,2,3\n4,5,7\n")
        self.assertIn("Example:", self.execute("ubisom-server", "--help"))
        with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
            port = taken.getsockname()[1]
            for cause, flags in [
                ("--features", ["--features", 0]),
                ("limit", ["--features", 100_000]),
                ("--range or --range-from", ["--scale", "minmax"]),
                ("--range goes with", ["--scale", "zscore", "--range", "0,1"]),
                ("three.csv", ["--range-from", "three.csv"]),
                ("--state", ["--state", "short"]),
                ("needs a token", ["--host", "0.0.0.0"]),
                ("not an IP address", ["--host", "no address"]),
                ("16 to 256", ["--token-file", "short"]),
                ("--port: cannot listen", ["--port", port]),
                ("--http-port: cannot listen", ["--http-port", port]),
            ]:
                usual = ["--features", 2, "--port", 0, "--http-port", 0]
                self.assertIn(cause, self.execute("ubisom-server", *usual, *flags, status=2))


class Access(Case):
    def test_a_token_guards_the_protocol_and_the_data_routes(self):
        server = self.serve("--token-file", self.write("token", f"\ufeff{TOKEN}\r\n"))
        wrong = ["", TOKEN[:-1], TOKEN + TOKEN, TOKEN.upper()]
        openings = [frame(hello={"token": each}) for each in wrong]
        for opening in [*openings, frame(init={}), b"\x81\x08"]:
            stranger = server.connect()
            stranger.socket.sendall(opening + frame(train={"observations": [0, 0]}))
            self.assert_hangs_up(stranger, "UNAUTHORIZED")
        friend = server.connect()
        self.assertEqual(friend.ask(hello={"token": TOKEN}).steps, 0)
        self.assertEqual(friend.ask(train={"observations": stream(0, 500)}).steps, 500)

        send = ["ubisom", "send", "-", "--port", server.port]
        self.assertIn("--token-file", self.execute(*send, status=2))
        self.execute(*send, "--token-file", "token", feed="0.5,0.5\n")
        self.assertEqual(friend.ask(request_map={}).steps, 501)

        for route in ("/state", "/about", "/metrics"):
            self.assertEqual(server.get(route)[0], 401)
            self.assertEqual(server.get(route, Authorization=f"Bearer {TOKEN[1:]}")[0], 401)
            self.assertEqual(server.get(route, Authorization=f"Bearer {TOKEN}")[0], 200)
        self.assertEqual(server.get("/health"), (200, "ok\n"))

    def test_every_route_checks_host_and_origin(self):
        server = self.serve("--allow-host", "map.example")
        own = f"127.0.0.1:{server.http_port}"
        for route in ("/", "/viewer.js", "/about", "/state", "/health", "/metrics"):
            for host in (own, "localhost:9", "[::1]:9", "Map.Example"):
                self.assertEqual(server.get(route, Host=host, Origin=f"http://{host}")[0], 200)
            for host in (
                "",
                "other.example",
                "127.0.0.1.example",
                "localhost.example:9",
                "0.0.0.0",
            ):
                self.assertEqual(server.get(route, Host=host)[0], 403)
            for origin in ("null", "http://other.example", "http://127.0.0.1:9", f"http://{own}0"):
                self.assertEqual(server.get(route, Origin=origin)[0], 403)
            self.assertEqual(server.get(route, "POST")[0], 405)
        self.assertEqual(server.get("/absent")[0], 404)
        self.assertEqual(server.get("/state?span=soon")[0], 400)
        self.assertEqual(server.get("/state?span=0&plane=99")[0], 200)
