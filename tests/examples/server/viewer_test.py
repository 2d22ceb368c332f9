"""The viewer's data, and the page itself. SINEW_SCREENSHOTS names a folder for its picture."""

import itertools
import json
import math
import os
from pathlib import Path

from browser import Browser
from harness import TOKEN, UNITS, Case, floats, stream, until


def reorders_in(trace):
    return [b["t"] for a, b in itertools.pairwise(trace) if b["ordering"] > a["ordering"]]


class Viewer(Case):
    def test_the_state_is_that_of_the_trace(self):
        values = stream(0, 12_000)
        units, trace = self.train_offline(values, "--scale", "none")
        server = self.serve()
        server.connect().ask(train={"observations": values})
        state = json.loads(server.get("/state")[1])

        winners = [row["winner"] for row in trace]
        self.assertEqual(state["hits"], [winners[2000:].count(unit) for unit in range(6)])
        self.assertEqual(state["trail"], winners[-30:])
        self.assertEqual([floats(plane) for plane in state["planes"]], [units[::2], units[1::2]])
        self.assertTrue(state["reorders"])
        self.assertEqual(state["reorders"], reorders_in(trace))
        corner = [math.dist(units[:2], units[2 * k : 2 * k + 2]) for k in (1, 3, 4)]
        self.assertAlmostEqual(state["u_matrix"][0], sum(corner) / 3, 6)
        recent = json.loads(server.get("/state?span=100")[1])
        for each, first, stride in ((state, 0, 16), (recent, 11_900, 4)):
            self.assertEqual((each["first_sample"], each["stride"]), (first, stride))
            for name in ("error", "utility", "drift", "rate", "radius"):
                expected = floats(row[name] for row in trace[first::stride])
                self.assertEqual(floats(each["curves"][name]), expected)
        self.assertEqual(floats([server.metric("drift")]), floats([trace[-1]["drift"]]))
        self.assertEqual(server.metric("reorders"), len(state["reorders"]))

    def test_the_page_follows_the_map_through_a_restart(self):
        name = "<img src=x>"
        flags = ["--state", "state", "--token-file", self.write("token", TOKEN)]
        flags += ["--range-from", self.write("a.csv", f"{name},y\n0,1\n1,0\n")]
        server = self.serve(*flags)
        client = server.connect()
        client.ask(hello={"token": TOKEN})
        page = Browser(self.folder / "profile")
        self.addCleanup(page.close)
        address = server.about["viewer"]
        page.call("Page.navigate", url=address)

        until(lambda: page.count("#login:not([hidden])"))
        page.value(f"login.token.value = '{TOKEN}'; login.requestSubmit()")
        until(lambda: page.text("#steps") == "0")
        self.assertEqual(page.text("#planes figcaption"), name)
        self.assertEqual(page.count("img"), 0)

        client.ask(train={"observations": stream(0, 1200)})
        client.ask(set_map={"new_map": UNITS})
        client.ask(train={"observations": [1, 1]})
        until(lambda: page.text("#steps") == "1,201")
        state = json.loads(server.get("/state", Authorization=f"Bearer {TOKEN}")[1])
        self.assertGreater(state["reorder_count"], 0)
        self.assertEqual(page.count(".reorder"), 5 * state["reorder_count"])
        self.assertEqual(page.count(".curve"), 5)
        self.assertEqual(page.count("#u-matrix line"), 29)
        self.assertEqual(page.count('.winner[cx="2.5"][cy="1.5"]'), 1)

        def colour(picture, unit):
            canvas = f"document.querySelector('{picture} canvas').getContext('2d')"
            return page.value(f"[...{canvas}.getImageData({unit % 3}, {unit // 3}, 1, 1).data]")

        for picture, values, greatest in (
            ("#u-matrix", state["u_matrix"], [0xFD, 0xE7, 0x25, 255]),
            ("#planes", state["planes"][0], [0xFD, 0xE7, 0x25, 255]),
            ("#hits", state["hits"], [0x0B, 0x1F, 0x45, 255]),
        ):
            self.assertEqual(colour(picture, values.index(max(values))), greatest)
            self.assertNotEqual(colour(picture, values.index(min(values))), greatest)
        page.screenshot(Path(os.environ.get("SINEW_SCREENSHOTS", self.folder)) / "viewer.png")

        server.hang_up()
        server.stop()
        until(lambda: "does not answer" in page.text("#trouble"))
        client = self.serve(*flags, "--port", 0, "--http-port", server.http_port).connect()
        client.ask(hello={"token": TOKEN})
        client.ask(train={"observations": [1, 1]})
        until(lambda: page.text("#steps") == "1,202")
        self.assertEqual(page.text("#trouble"), "")

        fetched = [each["request"]["url"] for each in page.happened("Network.requestWillBeSent")]
        self.assertIn(address + "viewer.js", fetched)
        self.assertEqual([url for url in fetched if not url.startswith((address, "data:"))], [])
        self.assertEqual(page.happened("Runtime.exceptionThrown"), [])
        complaints = [each["entry"] for each in page.happened("Log.entryAdded")]
        self.assertEqual([each for each in complaints if each["source"] == "security"], [])
