"""Serves the page, and samples the nodes' load meanwhile."""

import ipaddress
import logging
import secrets
import socket
import sqlite3
import threading
import time
from collections.abc import Callable

import waitress

from ..client import Client
from ..description import require_integer
from ..errors import JobError
from ..records.history import SAMPLE_SECONDS, History
from .app import create_app
from .monitor import Monitor


def serve(client: Client, host: str, port: int, announce: Callable[[str, str], None]) -> None:
    """`announce` gets the address to open, and the token in it."""
    require_integer("--port", port, 0, 65535)
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise JobError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error
    host, port = listener.getsockname()[:2]
    monitor = Monitor(client)
    threading.Thread(target=_record_load, args=[monitor], daemon=True).start()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page of thumbnails always queues
    token = secrets.token_hex(24)
    app = create_app(monitor, token, only_loopback=ipaddress.ip_address(host).is_loopback)
    announce(f"http://{f'[{host}]' if ':' in host else host}:{port}/?token={token}", token)
    waitress.serve(app, sockets=[listener], max_request_body_size=1024)


def _record_load(monitor: Monitor) -> None:
    while True:
        try:
            History(monitor.client.home).record(monitor.nodes()[0])
        except (JobError, OSError, sqlite3.Error) as error:
            logging.warning("The load was not recorded: %s", error)
        time.sleep(SAMPLE_SECONDS - time.time() % SAMPLE_SECONDS)
