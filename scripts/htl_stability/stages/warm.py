"""Start local jobs from a process that has already imported their libraries.

Importing takes most of a short job's time. So a run on one machine keeps a server, which imports
what each job needs and then forks. The job's own command only hands over its terminal and log, and
waits. The fork ends with that command, and the server with the run.
"""

import contextlib
import json
import os
import select
import signal
import socket
import struct
import sys
import threading
import traceback
from collections.abc import Callable

STREAMS = [1, 2]


def hand_over(address: str, arguments: list[str]) -> None:
    """Have the server run the job, and exit as it does. Returns if there is no server."""
    connection = socket.socket(socket.AF_UNIX)
    if connection.connect_ex(f"\0{address}"):
        return
    socket.send_fds(connection, [json.dumps(arguments).encode()], STREAMS)
    status = connection.recv(1)
    sys.exit(status[0] if status else "The job was killed; out of memory?")


def serve(descriptor: int, prepare: Callable[[list[str]], Callable[[], None]]) -> None:
    """`prepare` imports what a job's arguments call for, and returns the function that runs it."""
    listener = socket.socket(fileno=descriptor)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system reaps the forks
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The run holds the other end of standard input, which closes however the run ends.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            if struct.unpack("3i", peer)[1] != os.getuid():
                continue
            message, streams, _, _ = socket.recv_fds(connection, 2**16, len(STREAMS))
            with contextlib.suppress(Exception):  # the fork meets it again, and logs it
                prepare(json.loads(message))
            if message and not os.fork():
                listener.close()
                _run(connection, streams, lambda: prepare(json.loads(message))())  # noqa: B023
            for stream in streams:
                os.close(stream)


def _run(connection: socket.socket, streams: list[int], job: Callable[[], None]) -> None:
    """The life of a fork."""

    def end_with_the_command() -> None:
        connection.recv(1)
        os._exit(1)

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for theirs, ours in zip(streams, STREAMS, strict=True):
        os.dup2(theirs, ours)
    threading.Thread(target=end_with_the_command, daemon=True).start()
    failed = True
    try:
        job()
        failed = False
    except SystemExit as stop:
        print(stop.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        with contextlib.suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            connection.send(bytes([failed]))
        os._exit(0)
