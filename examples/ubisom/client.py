#!/usr/bin/env python3
"""A client of ubisom-server, which as a program teaches a ring to a map of two features.

It needs the module that `protoc --python_out=. ubisom.proto` writes.
"""

import argparse
import math
import os
import random
import socket
from typing import Any

import ubisom_pb2


class RefusedError(Exception):
    def __init__(self, error: ubisom_pb2.Error) -> None:
        self.type = ubisom_pb2.ErrorType.Name(error.error_type)
        super().__init__(f"{self.type}: {error.error_message}")


def frame(**request: Any) -> bytes:
    body = ubisom_pb2.Request(**request).SerializeToString()
    length, prefix = len(body), bytearray()
    while length >= 0x80:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*prefix, length]) + body


class Client:
    def __init__(self, port: int, host: str = "127.0.0.1") -> None:
        self.socket = socket.create_connection((host, port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.replies = self.socket.makefile("rb")

    def ask(self, **request: Any) -> Any:
        """Sends one request, as in ask(train={"observations": [0.1, 0.2]}), and gives the reply."""
        self.socket.sendall(frame(**request))
        return self.receive()

    def receive(self) -> Any:
        length, shift, byte = 0, 0, 0x80
        while byte & 0x80:
            byte = self._read(1)[0]
            length |= (byte & 0x7F) << shift
            shift += 7
        reply = ubisom_pb2.Reply.FromString(self._read(length))
        if reply.HasField("error"):
            raise RefusedError(reply.error)
        return getattr(reply, reply.WhichOneof("reply"))

    def close(self) -> None:
        self.replies.close()
        self.socket.close()

    def _read(self, count: int) -> bytes:
        data = self.replies.read(count)
        if len(data) < count:
            raise ConnectionError("the server closed the connection")
        return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=5757)
    arguments = parser.parse_args()

    client = Client(arguments.port, arguments.host)
    if client.ask(hello={"token": os.environ.get("UBISOM_TOKEN")}).features != 2:
        parser.error("a ring needs ubisom-server --features 2")
    for _ in range(20):
        angles = [random.uniform(0, math.tau) for _ in range(1000)]
        ring = [0.5 + 0.4 * wave(angle) for angle in angles for wave in (math.cos, math.sin)]
        client.ask(train={"observations": ring})
    state = client.ask(request_map={})
    top = client.ask(request_bmu_process={"observation": [0.5, 0.9]})
    print(f"After {state.steps} steps the error is {state.average_quantization_error:.4f}.")
    print(f"The top of the ring lies in column {top.x} of row {top.y}.")


if __name__ == "__main__":
    main()
