#!/usr/bin/env python3
"""Runs a server against a loopback backend that never replies, and times a ping behind some orders.

usage: overload.py SERVER
"""

import socket
import subprocess
import sys
import time

ORDER_COUNT = 100
PING_TIMEOUT_SECONDS = 3


def main() -> int:
    # The kernel accepts the backend's connections, and nothing reads them.
    with socket.create_server(("127.0.0.1", 0), backlog=ORDER_COUNT) as backend:
        command = [sys.argv[1], f"http://127.0.0.1:{backend.getsockname()[1]}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert server.stdout is not None
                address = ("127.0.0.1", int(server.stdout.readline()))
                with socket.create_connection(address, timeout=PING_TIMEOUT_SECONDS) as client:
                    start = time.monotonic()
                    client.sendall(b"7\n" * ORDER_COUNT + b"ping\n")
                    replies = client.makefile("rb")
                    for _ in range(ORDER_COUNT + 1):
                        if not replies.readline():
                            sys.exit("the server closed the connection")
                        if time.monotonic() - start > PING_TIMEOUT_SECONDS:
                            raise TimeoutError
                    print(f"the ping was answered in {1000 * (time.monotonic() - start):.0f} ms")
                    return 0
            except TimeoutError:
                print(f"the ping was not answered in {PING_TIMEOUT_SECONDS} s")
                return 1
            finally:
                server.kill()


if __name__ == "__main__":
    sys.exit(main())
