"""The process that holds llama.cpp: it answers each job from its supervisor with one message."""

import ctypes
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.inference.llama_engine import LlamaEngine

_PR_SET_PDEATHSIG = 1


def _serve(supervisor: Connection, path: Path, context_tokens: int, threads: int) -> None:
    try:
        engine = LlamaEngine(path, context_tokens, threads)
    except ApplianceError as error:
        supervisor.send(error)
        return
    supervisor.send(None)
    while True:
        job, deadline = supervisor.recv()
        try:
            supervisor.send(job(engine, deadline))
        except ApplianceError as error:
            supervisor.send(error)


if __name__ == "__main__":
    if sys.platform == "linux":
        # A closed connection ends an idle worker. This ends a hung one too.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    descriptor, model, tokens, cores = sys.argv[1:]
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(descriptor)), Path(model), int(tokens), int(cores))
