"""Keeps the llama.cpp worker alive, and its faults away from the process that serves."""

import logging
import os
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from appliance.errors import ApplianceError, UnavailableError
from appliance.inference.engine import SYSTEM_PROMPTS, Job, T, late
from appliance.settings.models import ModelsSettings

log = logging.getLogger(__name__)

START_SECONDS = 300  # Gigabytes of weights from a slow disk.
_LOOK_SECONDS = 0.5
_LONGEST_PAUSE = 30
# numpy's pool is not needed there, and a build with OpenMP would spin long after each batch.
_QUIET = {"OPENBLAS_NUM_THREADS": "1", "GOMP_SPINCOUNT": "5000"}


@dataclass(frozen=True)
class _Call:
    job: Job[Any]
    deadline: float
    result: Future[Any] = field(default_factory=Future)


class Supervisor:
    """One thread owns the worker and hands it one call at a time. Callers only wait."""

    def __init__(self, path: Path, settings: ModelsSettings) -> None:
        self._arguments = [str(path), str(settings.context_tokens), str(settings.threads)]
        # A late worker stops by itself after the batch in hand, and keeps what it has cached.
        # Killing it at the deadline would make the next call later still.
        self._grace = max(2 * settings.choose_seconds, 2)
        self._calls: queue.SimpleQueue[_Call | None] = queue.SimpleQueue()
        self._primers: deque[tuple[Job[object], float]] = deque(maxlen=SYSTEM_PROMPTS)
        self._closed = threading.Event()
        self._fault: str | None = None  # Why calls are refused at once, while they are.
        self.process: subprocess.Popen[bytes] | None = None
        self._thread = threading.Thread(target=self._supervise, name="supervisor", daemon=True)
        self._thread.start()

    def run(self, job: Job[T], deadline: float) -> T:
        if self._closed.is_set():
            raise UnavailableError("The language model is shut down. Start the server again.")
        if fault := self._fault:
            raise UnavailableError(fault)
        self._calls.put(call := _Call(job, deadline))
        try:
            result: T = call.result.result(deadline - time.monotonic())
        except TimeoutError:
            call.result.cancel()
            raise late() from None
        return result

    def prime(self, job: Job[object], seconds: float) -> None:
        self._primers.append((job, seconds))
        self._calls.put(_Call(job, time.monotonic() + seconds))

    def close(self) -> None:
        self._closed.set()
        self._calls.put(None)
        if self.process:
            self.process.kill()
        self._thread.join()

    def _supervise(self) -> None:
        pause = 0.0
        while not self._closed.wait(pause):
            started = time.monotonic()
            try:
                self._run_worker()
            except (ApplianceError, EOFError, OSError) as error:
                fault = str(_unavailable(error))
                # A worker that keeps dying young is retried ever more slowly.
                young = time.monotonic() - started < _LONGEST_PAUSE
                pause = min(2 * pause + 0.1, _LONGEST_PAUSE) if young else 0
                self._refuse(fault)
                if not self._closed.is_set():
                    log.warning("%s", fault)
        self._refuse("The language model is shut down. Start the server again.")

    def _run_worker(self) -> None:
        connection, its_end = Pipe()
        with connection:
            with its_end:
                module, descriptor = f"{__package__}.worker", its_end.fileno()
                self.process = process = subprocess.Popen(
                    [sys.executable, "-P", "-m", module, str(descriptor), *self._arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    env=os.environ | _QUIET,
                    pass_fds=[descriptor],
                    process_group=0,  # Ctrl-C is for the server, which then closes this.
                )
            try:
                if failure := self._receive(connection, time.monotonic() + START_SECONDS):
                    raise failure
                if self._fault:  # This worker replaces one, and its cache is empty.
                    for job, seconds in list(self._primers):
                        self._calls.put(_Call(job, time.monotonic() + seconds))
                while not self._closed.is_set():
                    self._fault = None
                    if call := self._next_call(connection):
                        self._answer(call, connection)
            finally:
                process.kill()
                process.wait()

    def _next_call(self, connection: Connection) -> _Call | None:
        with suppress(queue.Empty):
            call = self._calls.get(timeout=_LOOK_SECONDS)
            return call if call and call.result.set_running_or_notify_cancel() else None
        if connection.poll():  # An idle worker sends nothing, so this is its end.
            raise EOFError
        return None

    def _answer(self, call: _Call, connection: Connection) -> None:
        # Sending to a hung worker would block once the pipe is full, and a kill releases it.
        give_up = call.deadline + self._grace
        assert self.process
        watchdog = threading.Timer(give_up - time.monotonic(), self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            connection.send((call.job, call.deadline))
            if not connection.poll(max(call.deadline + _LOOK_SECONDS - time.monotonic(), 0)):
                self._refuse(str(late()))
            answer = connection.recv()
        except (EOFError, OSError) as error:
            call.result.set_exception(_unavailable(error))
            raise
        finally:
            watchdog.cancel()
        if isinstance(answer, ApplianceError):
            call.result.set_exception(answer)
        else:
            call.result.set_result(answer)

    def _receive(self, connection: Connection, deadline: float) -> ApplianceError | None:
        """The worker's first message: nothing when it is ready, or why it cannot be."""
        while not connection.poll(_LOOK_SECONDS):
            if self._closed.is_set() or time.monotonic() > deadline:
                raise EOFError
        failure: ApplianceError | None = connection.recv()
        return failure

    def _refuse(self, fault: str) -> None:
        self._fault = fault
        with suppress(queue.Empty):
            while True:
                call = self._calls.get_nowait()
                if call and call.result.set_running_or_notify_cancel():
                    call.result.set_exception(UnavailableError(fault))


def _unavailable(error: Exception) -> UnavailableError:
    if isinstance(error, ApplianceError):
        return UnavailableError(str(error))
    return UnavailableError(
        "The language model's process stopped or hung, and is being restarted. "
        "If this repeats, check the free memory and run `appliance models verify`."
    )
