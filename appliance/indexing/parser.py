"""Reads files in another process, so that none can crash, hang or exhaust the run."""

import os
import signal
import subprocess
import sys
import threading
import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from appliance.indexing.readings import Reading, Request
from appliance.settings.indexing import IndexingSettings

Parsed = tuple[Reading, bytes]
"""With its sentences as compressed JSON, since many may be waiting for the embedder."""


class Parser:
    """Works through its files in order, ahead of whoever waits for them."""

    def __init__(self, limits: IndexingSettings) -> None:
        self._limits = limits
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="parser")
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, file: Path, as_table: bool) -> Future[Parsed]:
        request = Request(file=str(file), as_table=as_table, limits=self._limits)
        return self._thread.submit(self._read, request)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process:
                self._process.kill()
        self._thread.shutdown(cancel_futures=True)
        self._reap()

    def _read(self, request: Request) -> Parsed:
        with self._lock:
            if self._closed:
                return Reading(fault="The run was stopped.", passing=True), b""
            process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(request.model_dump_json().encode() + b"\n")
            process.stdin.flush()
        reading, sentences = process.stdout.readline(), process.stdout.readline()
        if sentences.endswith(b"\n"):
            return Reading.model_validate_json(reading), zlib.compress(sentences, 1)
        if self._reap() == -signal.SIGALRM:
            cause = f"took over {self._limits.max_seconds:g} s. Split it, or raise"
            fault = f"Reading it {cause} `indexing.max_seconds`."
        else:
            fault = (
                f"Reading it crashed, or needed over {self._limits.max_memory_mb} MB of memory. "
                "Try `appliance inspect` on it, split it, or raise `indexing.max_memory_mb`."
            )
        return Reading(fault=fault, passing=True), b""

    def _reap(self) -> int | None:
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return None
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # With the OCR program that it may have left.
        process.communicate()
        return process.returncode


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        # -P: a file in the current folder, which may be a shared one, is never imported.
        [sys.executable, "-P", "-m", "appliance.indexing.parse_worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        env=os.environ
        | {
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            # Each of its threads would reserve memory that counts against the limit.
            "OPENBLAS_NUM_THREADS": "1",
        },
    )
