"""The embedder and the reranker, as int8 ONNX graphs.

Every text runs alone and unpadded, on one thread of a shared pool. Dynamic int8 takes one scale
for a whole tensor, so in a batch a text's result would depend on its neighbours; and a batch of
equal lengths, the best case, was under a tenth faster.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from appliance.inference.limits import ends, windows
from appliance.inference.tokenizer import load_tokenizer

Floats = NDArray[np.float32]
T = TypeVar("T")

LAYOUT = "encoder.json"
GRAPH = "model.onnx"
TABLE = "token_vectors.npy"
SCALES = "token_scales.npy"


class Layout(BaseModel, frozen=True):
    """How an encoder expects its input: `opening`, a text, `separator`, a text, `closing`."""

    tokenizer: str
    max_tokens: int
    opening: list[int]
    separator: list[int] = []
    closing: list[int]
    second_type: int = 0
    query_prefix: str = ""
    passage_prefix: str = ""


class _Network:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read when the library loads.
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # With one thread a run, ONNX Runtime starts no pool of its own, so nothing spins.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every length of text.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # Slower on AVX2 than its two halves.
        )
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        # The token table is four fifths of the weights. Mapped, only the rows in use take memory.
        self._table = np.asarray(np.load(folder / TABLE, mmap_mode="r"))
        self._scales = np.load(folder / SCALES)
        self.layout = layout = Layout.model_validate_json((folder / LAYOUT).read_bytes())
        self.tokenize = load_tokenizer(folder / layout.tokenizer)
        self.room = layout.max_tokens - len(layout.opening + layout.separator + layout.closing)

    def run(self, first: list[int], second: Sequence[int] = ()) -> list[Floats]:
        """Every output of the graph, for one text or one pair."""
        layout = self.layout
        head = [*layout.opening, *first, *layout.separator]
        ids = np.array([[*head, *second, *layout.closing]])
        types = np.zeros(ids.shape, np.int64)
        types[:, len(head) :] = layout.second_type
        given = {"vectors": self._table[ids] * self._scales[ids], "types": types}
        outputs = self._session.run(None, {name: given[name] for name in self._inputs})
        return [output[0] for output in outputs]


def _each(pool: Executor, work: Callable[[str], T], texts: Sequence[str]) -> list[T]:
    """Longest first, so that the threads finish together. A repeated text runs once."""
    distinct = sorted(set(texts), key=len, reverse=True)
    results = map(work, distinct) if len(distinct) == 1 else pool.map(work, distinct)
    by_text = dict(zip(distinct, results, strict=True))
    return [by_text[text] for text in texts]


class Embedder:
    """Texts as unit vectors, one row each."""

    def __init__(self, folder: Path, checksum: str, pool: Executor) -> None:
        self._network = _Network(folder)
        self._pool = pool
        self._unknown = self._network.tokenize("\N{EGYPTIAN HIEROGLYPH A001}")
        self.checksum = checksum
        self.dimensions = len(self._vector("", ""))

    def queries(self, texts: Sequence[str]) -> Floats:
        return self._vectors(self._network.layout.query_prefix, texts)

    def passages(self, texts: Sequence[str]) -> Floats:
        return self._vectors(self._network.layout.passage_prefix, texts)

    def knows(self, word: str) -> bool:
        """Whether the vocabulary has this word, as it is written, in one piece."""
        tokens = self._network.tokenize(word)
        return len(tokens) == 1 and tokens != self._unknown

    def _vectors(self, prefix: str, texts: Sequence[str]) -> Floats:
        rows = _each(self._pool, lambda text: self._vector(prefix, text), texts)
        return np.array(rows, np.float32).reshape(len(texts), self.dimensions)

    def _vector(self, prefix: str, text: str) -> Floats:
        network = self._network
        tokens = network.tokenize(prefix + text)
        lead = len(network.tokenize(prefix.rstrip())) if prefix else 0
        parts = windows(tokens[lead:], network.room - lead)
        total = np.sum([network.run(tokens[:lead] + part)[0] for part in parts], axis=0)
        vector: Floats = total / np.linalg.norm(total)
        return vector


class Reranker:
    """How well each passage answers a query, as raw logits."""

    def __init__(self, folder: Path, pool: Executor) -> None:
        self._network = _Network(folder)
        self._pool = pool

    def score(self, query: str, passages: Sequence[str]) -> Floats:
        network = self._network
        asked = ends(network.tokenize(query), network.room // 2)
        size = network.room - len(asked)

        def best(passage: str) -> float:
            parts = windows(network.tokenize(passage), size, overlap=size // 4)
            return max(float(network.run(asked, part)[0][0]) for part in parts)

        return np.array(_each(self._pool, best, passages), np.float32)
