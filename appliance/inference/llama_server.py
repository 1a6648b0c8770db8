"""llama.cpp's own server, on another machine inside the network."""

import math
import ssl
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import httpx
from pydantic import AliasPath, BaseModel, Field, ValidationError

from appliance.errors import UnavailableError
from appliance.inference.engine import Fork, Job, Prompt, T, Token, late, seconds_left
from appliance.inference.limits import utf8

# The server reports only its likeliest tokens. The same bias on every candidate lifts them above
# the rest of the vocabulary, and leaves the odds between them as they were.
_LIFT = 100.0
_LEAST = 1e-38
_REMEMBERED_TEXTS = 512
_CALLS_AT_ONCE = 8


class _Properties(BaseModel):
    model_path: str
    chat_template: str
    context_tokens: int = Field(validation_alias=AliasPath("default_generation_settings", "n_ctx"))


class _Piece(BaseModel):
    id: int
    piece: str | list[int]  # Bytes, if it is part of a character.


class _Pieces(BaseModel):
    tokens: list[_Piece]


class _Share(BaseModel):
    id: int
    prob: float


class _Shares(BaseModel):
    top: list[_Share] = Field(
        validation_alias=AliasPath("completion_probabilities", 0, "top_probs")
    )


class _Written(BaseModel):
    content: str


Reply = TypeVar("Reply", bound=BaseModel)


class LlamaServer:
    """Prompts go only to the address given: no proxy is used and no redirect is followed."""

    def __init__(self, url: str, key_file: Path | None, context_tokens: int) -> None:
        key = key_file.read_bytes().strip() if key_file else None
        self._client = httpx.Client(
            base_url=url,
            headers={b"Authorization": b"Bearer " + key} if key else None,
            verify=ssl.create_default_context(),  # The system's authorities, so the bank's own.
            trust_env=False,
            follow_redirects=False,
        )
        self._address = self._client.base_url.netloc.decode()
        self._calls = ThreadPoolExecutor(_CALLS_AT_ONCE, thread_name_prefix="llama-server")
        self._most_tokens = self.context_tokens = context_tokens
        self.template = self._model = ""
        self._known: dict[tuple[str, bool], Sequence[Token]] = {}

    def run(self, job: Job[T], deadline: float) -> T:
        # A socket's timeout bounds each read, not their sum, so the caller waits apart from it.
        try:
            return self._calls.submit(self._run, job, deadline).result(deadline - time.monotonic())
        except TimeoutError:
            raise late() from None

    def prime(self, job: Job[object], seconds: float) -> None:
        self._calls.submit(self._run, job, time.monotonic() + seconds)

    def close(self) -> None:
        self._calls.shutdown(wait=False)
        self._client.close()

    def _run(self, job: Job[T], deadline: float) -> T:
        # The server may have been restarted with another model, and so another vocabulary.
        found = self._ask("props", None, _Properties, deadline)
        if found.model_path != self._model or len(self._known) > _REMEMBERED_TEXTS:
            self._model, self._known = found.model_path, {}
        self.template = found.chat_template
        self.context_tokens = min(self._most_tokens, found.context_tokens)
        return job(self, deadline)

    def tokenize(self, text: str, special: bool, deadline: float) -> Sequence[Token]:
        known = self._known
        if (text, special) not in known:
            body = {"content": utf8(text).decode(), "parse_special": special, "with_pieces": True}
            known[text, special] = [
                Token(it.id, it.piece.encode() if isinstance(it.piece, str) else bytes(it.piece))
                for it in self._ask("tokenize", body, _Pieces, deadline).tokens
            ]
        return known[text, special]

    def logits(
        self, prompt: Prompt, grammar: str, forks: Sequence[Fork], deadline: float
    ) -> list[list[float]]:
        found = []
        for fork in forks:
            # The server starts a grammar where the prompt ends, so it is given what remains.
            body = _completion(prompt, fork.said, fork.remainder, 1, len(fork.candidates)) | {
                "logit_bias": [[token, _LIFT] for token in fork.candidates],
                "n_probs": len(fork.candidates),
                "post_sampling_probs": True,
            }
            shares = {it.id: it.prob for it in self._ask("completion", body, _Shares, deadline).top}
            if not shares.keys() & fork.candidates:
                raise self._unusable("ignores logit_bias")
            found.append([math.log(shares.get(token) or _LEAST) for token in fork.candidates])
        return found

    def generate(self, prompt: Prompt, grammar: str, max_tokens: int, deadline: float) -> str:
        from appliance.inference.llama_engine import grammar_sampler

        # Given a grammar that it cannot parse, the server writes freely and reports no error.
        with grammar_sampler(None, grammar):
            body = _completion(prompt, (), grammar, max_tokens, 1)
            return self._ask("completion", body, _Written, deadline).content

    def _ask(self, path: str, body: object, reply: type[Reply], deadline: float) -> Reply:
        method = "GET" if body is None else "POST"
        try:
            response = self._client.request(method, path, json=body, timeout=seconds_left(deadline))
        except httpx.TimeoutException:
            raise late() from None
        except httpx.HTTPError as error:
            raise self._unusable(f"cannot be reached ({type(error).__name__})") from None
        if response.status_code != 200:
            raise self._unusable(f"answered {response.status_code}")
        try:
            return reply.model_validate_json(response.content)
        except ValidationError:
            raise self._unusable("does not answer as llama-server does") from None

    def _unusable(self, cause: str) -> UnavailableError:
        return UnavailableError(
            f"The language model's server at {self._address} {cause}. "
            "Check it, and the settings models.server_url and models.server_key_file."
        )


def _completion(
    prompt: Prompt, said: Sequence[int], grammar: str, max_tokens: int, top: int
) -> dict[str, Any]:
    """Sampling is stated in full, so that the server's own defaults cannot move a probability."""
    return {
        "prompt": [*prompt.system, *prompt.rest, *said],
        "grammar": utf8(grammar).decode(),
        "n_predict": max_tokens,
        "samplers": ["top_k"],
        "top_k": top,
        "temperature": 1,
        "mirostat": 0,
        "cache_prompt": True,
    }
