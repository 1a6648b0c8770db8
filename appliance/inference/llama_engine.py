"""llama.cpp linked into this process. It can abort, so only the worker loads a model."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from appliance.errors import ApplianceError
from appliance.inference.engine import Fork, Prompt, Token
from appliance.inference.limits import utf8
from appliance.inference.llama_context import BRANCHES, Context

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


@llama.llama_log_callback  # type: ignore[untyped-decorator]
def _discard_log(level: int, text: bytes, data: Any) -> None:
    """llama.cpp's log is verbose, and can quote a prompt."""


class LlamaEngine:
    def __init__(self, path: Path, context_tokens: int, threads: int) -> None:
        llama.llama_log_set(_discard_log, ctypes.c_void_p())
        llama.llama_backend_init()
        options = llama.llama_model_default_params()
        options.n_gpu_layers = 0
        model = llama.llama_model_load_from_file(bytes(path), options)
        if not model or not (vocabulary := llama.llama_model_get_vocab(model)):
            raise ApplianceError(
                "llama.cpp cannot load the language model. Name a valid GGUF file."
            )
        self._vocabulary = vocabulary
        self.template = (llama.llama_model_chat_template(model, None) or b"").decode()
        self.context_tokens = min(context_tokens, llama.llama_model_n_ctx_train(model))
        self._context = Context(model, self.context_tokens, threads)
        self._token = cache(self._look_up)
        self._tokens = lru_cache(512)(self._split)

    def tokenize(self, text: str, special: bool, deadline: float) -> Sequence[Token]:
        return self._tokens(utf8(text), special)

    def logits(
        self, prompt: Prompt, grammar: str, forks: Sequence[Fork], deadline: float
    ) -> list[list[float]]:
        found = []
        for start in range(0, len(forks), BRANCHES):
            group = forks[start : start + BRANCHES]
            rows = self._context.logits(prompt, [fork.said for fork in group], deadline)
            for fork, row in zip(group, rows, strict=True):
                with grammar_sampler(self._vocabulary, grammar) as sampler:
                    for token in fork.said:
                        llama.llama_sampler_accept(sampler, token)
                    found.append(_allowed(sampler, np.array(fork.candidates), row).tolist())
        return found

    def generate(self, prompt: Prompt, grammar: str, max_tokens: int, deadline: float) -> str:
        said: list[int] = []
        with grammar_sampler(self._vocabulary, grammar) as sampler:
            while len(said) < max_tokens:
                token = self._likeliest(sampler, self._context.logits(prompt, [said], deadline)[0])
                if token is None or llama.llama_vocab_is_eog(self._vocabulary, token):
                    break
                llama.llama_sampler_accept(sampler, token)
                said.append(token)
        return b"".join(self._token(token).piece for token in said).decode(errors="ignore")

    def _likeliest(self, sampler: Any, logits: NDArray[np.float32]) -> int | None:
        """The grammar costs time for each token that it is shown, and the first usually passes."""
        for count in (1, 256, len(logits)):
            candidates = np.argpartition(logits, -count)[-count:]
            allowed = _allowed(sampler, candidates, logits)
            if np.isfinite(allowed[best := allowed.argmax()]):
                return int(candidates[best])
        return None

    def _split(self, text: bytes, special: bool) -> Sequence[Token]:
        ids = (llama.llama_token * (3 * len(text) + 8))()
        count = llama.llama_tokenize(
            self._vocabulary, text, len(text), ids, len(ids), False, special
        )
        return tuple(map(self._token, ids[:count]))

    def _look_up(self, token: int) -> Token:
        piece = ctypes.create_string_buffer(1024)
        size = llama.llama_token_to_piece(self._vocabulary, token, piece, len(piece), 0, False)
        return Token(token, piece.raw[:size])


@contextmanager
def grammar_sampler(vocabulary: Any, grammar: str) -> Iterator[Any]:
    """With no vocabulary, this only checks the grammar."""
    sampler = llama.llama_sampler_init_grammar(vocabulary, utf8(grammar), b"root")
    if not sampler:
        raise ApplianceError("The grammar is not valid GBNF. Correct it.")
    try:
        yield sampler
    finally:
        llama.llama_sampler_free(sampler)


def _allowed(
    sampler: Any, tokens: NDArray[np.intp], logits: NDArray[np.float32]
) -> NDArray[np.float32]:
    """The logits of `tokens`, with minus infinity for those that the grammar forbids."""
    candidates = np.zeros(len(tokens), _CANDIDATE)
    candidates["id"], candidates["logit"] = tokens, logits[tokens]
    array = llama.llama_token_data_array(
        candidates.ctypes.data_as(llama.llama_token_data_p), len(tokens), -1, False
    )
    llama.llama_sampler_apply(sampler, ctypes.byref(array))
    return candidates["logit"]
