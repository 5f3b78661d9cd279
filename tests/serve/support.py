"""A running `motes serve`, a client that behaves as its page does, and a proxy that imitates a network."""

import http.client
import json
import os
import queue
import secrets
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

LOOPBACK = "127.0.0.1"


def wait_for(condition, seconds=60):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"line {condition.__code__.co_firstlineno} of {condition.__code__.co_filename}")
        time.sleep(0.05)
    return value


class Server:
    """With `log`, `state` reads what the application did in its last frame."""

    def __init__(self, program, *arguments, log=True):
        self._scratch = tempfile.TemporaryDirectory(prefix="motes test ")
        self.folder = Path(self._scratch.name)
        self._log = self.folder / "log"
        variables = {**os.environ, "TMPDIR": str(self.folder), "MOTES_STATUS_LOG": str(self._log) if log else ""}
        self.process = subprocess.Popen(
            [os.path.abspath(program), "serve", "--port", "0", *map(str, arguments)],
            cwd=self.folder,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.url, self.watch_url, self.tunnel = (self.process.stdout.readline().strip() for _ in range(3))
        if not self.tunnel:
            raise RuntimeError(self.process.communicate()[1])
        self.port = urlsplit(self.url).port
        self.token, self.watch_token = (parse_qs(urlsplit(url).query)["token"][0] for url in (self.url, self.watch_url))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        self._scratch.cleanup()

    def stop(self):
        """Returns the exit status and what it printed on stderr."""
        self.process.send_signal(signal.SIGINT)
        errors = self.process.stderr.read()
        return self.process.wait(), errors

    def request(self, route, body=None, headers=None, **query):
        with closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=60)) as connection:
            return exchange(connection, route, {"token": self.token, **query}, body, headers)

    def status(self):
        return json.loads(self.request("status").body)

    def send(self, *events):
        assert self.request("input", json.dumps(events)).status == 200

    def press(self, *keys):
        """Holds the keys down in order, and lets them go."""
        self.send(*({"type": "key", "key": key, "down": down} for down in (True, False) for key in keys))

    def state(self):
        with self._log.open("rb") as file:
            file.seek(max(self._log.stat().st_size - 32768, 0))
            return json.loads(file.read().split(b"\n")[-2])

    def resources(self):
        """Resident megabytes, threads and open descriptors."""
        process = Path(f"/proc/{self.process.pid}")
        pages = int((process / "statm").read_text().split()[1])
        counts = (len(os.listdir(process / folder)) for folder in ("task", "fd"))
        return (round(pages * os.sysconf("SC_PAGESIZE") / 1e6), *counts)


def exchange(connection, route, query, body=None, headers=None):
    connection.request("GET" if body is None else "POST", f"/{route}?{urlencode(query)}", body, headers or {})
    response = connection.getresponse()
    response.body = response.read()
    return response


class Viewer:
    """Keeps two requests for pictures in flight, until it is closed."""

    def __init__(self, port, token):
        self._port = port
        self._query = {"token": token, "viewer": secrets.token_hex(8)}
        self._open = True
        self._control = http.client.HTTPConnection(LOOPBACK, port, timeout=30)
        self.received = []  # of each picture: when, its level, the inputs that it reflects, and its size
        self.picture = None
        self._round_trip_ms = min(self._time_status() for _ in range(3))
        self._lanes = [threading.Thread(target=self._fetch, daemon=True) for _ in range(2)]
        for lane in self._lanes:
            lane.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._open = False
        self._control.close()

    def _time_status(self):
        start = time.monotonic()
        exchange(self._control, "status", self._query)
        return round(1000 * (time.monotonic() - start))

    def _fetch(self):
        shown = 0
        with closing(http.client.HTTPConnection(LOOPBACK, self._port, timeout=30)) as connection:
            while self._open:
                try:
                    response = exchange(
                        connection, "frame.jpg", {**self._query, "shown": shown, "rtt": self._round_trip_ms}
                    )
                except (OSError, http.client.HTTPException):
                    return
                if response.status == 200:
                    shown, level, inputs = (
                        int(response.headers[f"Motes-{name}"]) for name in ("Frame", "Level", "Inputs")
                    )
                    self.picture = response.body
                    self.received.append((time.monotonic(), level, inputs, len(response.body)))
                elif response.status != 204:
                    return

    def send(self, *events):
        """Returns the number by which pictures show that they reflect these events."""
        self._control.close()  # it may have been idle for too long
        return json.loads(exchange(self._control, "input", self._query, json.dumps(events)).body)["inputs"]


class Proxy:
    """Forwards a loopback port to another, with a delay and one bandwidth for all its connections."""

    def __init__(self, target_port, round_trip_ms=0, megabits=float("inf"), prefix=""):
        self._target_port = target_port
        self._delay = round_trip_ms / 2000
        self._seconds_per_byte = 8e-6 / megabits
        self._prefix = prefix.encode()
        self._link = threading.Lock()
        self._free_at = 0
        self._sockets = []
        self._listener = socket.create_server((LOOPBACK, 0))
        self.port = self._listener.getsockname()[1]
        self.connected = True
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.disconnect()

    def disconnect(self):
        """Cuts every connection, and new ones too until `connected` is set again."""
        self.connected = False
        while self._sockets:
            with closing(self._sockets.pop()) as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if not self.connected:
                    client.close()
                    continue
                server = socket.create_connection((LOOPBACK, self._target_port))
                self._sockets += [client, server]
                for source, sink in ((client, server), (server, client)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    travelling = queue.SimpleQueue()
                    threading.Thread(
                        target=self._receive, args=(source, travelling, source is client), daemon=True
                    ).start()
                    threading.Thread(target=self._deliver, args=(travelling, sink), daemon=True).start()

    def _receive(self, source, travelling, is_request):
        with suppress(OSError):
            while data := source.recv(16384):
                sent_at = time.monotonic()
                if is_request:
                    data = data.replace(b" " + self._prefix + b"/", b" /", 1).replace(
                        b" " + self._prefix + b"?", b" /?", 1
                    )
                else:
                    with self._link:
                        sent_at = self._free_at = max(self._free_at, sent_at) + len(data) * self._seconds_per_byte
                travelling.put((sent_at + self._delay, data))
        travelling.put(None)

    @staticmethod
    def _deliver(travelling, sink):
        with suppress(OSError):
            while packet := travelling.get():
                time.sleep(max(packet[0] - time.monotonic(), 0))
                sink.sendall(packet[1])
            sink.shutdown(socket.SHUT_WR)
