"""ubisom send."""

import json
import signal
import socket

from harness import PATIENCE, Case, as_csv, stream, until


class Send(Case):
    def test_a_file_is_replayed_at_the_chosen_rate(self):
        values = stream(0, 1500)
        units, _ = self.train_offline(values, "--scale", "none")
        server = self.serve()
        send = ["ubisom", "send", self.write("a.csv", "x,y\n" + as_csv(values)), "--json"]
        sent = json.loads(self.execute(*send, "--port", server.port, "--rate", 3000))
        self.assertEqual((sent["observations"], sent["steps"]), (1500, 1500))
        self.assertGreater(sent["seconds"], 0.47)
        self.assertEqual(server.metric("requests_total"), 1 + 1500 / 60)
        self.assertEqual(list(server.connect().ask(request_map={}).map), units)

    def test_a_slow_pipe_is_not_held_back_and_outlasts_the_idle_limit(self):
        server = self.serve("--idle-timeout", 1)
        sensor = self.start("ubisom", "send", "-", "--port", server.port)
        for first, end in ((0, 6), (6, 7), (7, 9)):
            sensor.stdin.write(as_csv(stream(first, end)).replace("\n", "\r\n"))
            sensor.stdin.flush()
            until(lambda end=end: server.metric("steps") == end)
            if end == 7:
                until(lambda: server.metric("connections") == 0)
        sensor.send_signal(signal.SIGINT)
        self.assertEqual(sensor.wait(PATIENCE), 1)
        self.assertIn("acknowledged 9 rows", sensor.stderr.read())

    def test_faults_name_their_cause_and_how_far_it_got(self):
        server = self.serve()
        send = ["ubisom", "send", "-", "--port", server.port]
        for cause, flags, rows in [
            ("line 3, column 1", [], "0.5,0.5\n0.5,0.5\n0.5,oops\n"),
            ("lines 2 to 2 were not learnt", ["--batch", 1], "0.5,0.5\n1e20,0.5\n"),
            ("line 1, column 0: 1e+50", [], "1e50,0.5\n"),
            ("3 features", [], "0.5,0.5,0.5\n"),
            ("has taken 3 steps", ["--resume"], "0.5,0.5\n"),
            ("without --state", ["--checkpoint"], "0.5,0.5\n"),
            ("--rate", ["--rate", 0], ""),
        ]:
            self.assertIn(cause, self.execute(*send, *flags, status=2, feed=rows))
        self.assertEqual(server.metric("steps"), 3)

        sender = self.start(*send, "--rate", 50)
        sender.stdin.write(as_csv(stream(0, 1200)))
        sender.stdin.flush()
        until(lambda: server.metric("steps") > 3)
        server.stop()
        self.assertEqual(sender.wait(PATIENCE), 1)
        self.assertRegex(sender.stderr.read(), "is stopping(.|\n)*--resume")

        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            send[-1] = unused.getsockname()[1]
            self.assertIn("no ubisom-server answers", self.execute(*send, status=1))
