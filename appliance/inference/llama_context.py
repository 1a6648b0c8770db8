"""A llama.cpp context that evaluates only the tokens that it does not already hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from appliance.errors import ApplianceError, UnavailableError
from appliance.inference.cores import Cores
from appliance.inference.engine import SYSTEM_PROMPTS, Prompt, seconds_left

BRANCHES = 12  # Replies read in one batch.
# The deadline and the free cores are looked at between batches.
BATCH = 128


@dataclass
class _Sequence:
    id: int
    system: list[int] = field(default_factory=list)
    held: list[int] = field(default_factory=list)


def shared_length(*runs: Sequence[int]) -> int:
    return sum(1 for _ in takewhile(lambda at: len(set(at)) == 1, zip(*runs, strict=False)))


class Context:
    """Keeps a sequence for each of the last few system prompts, all in one cache."""

    def __init__(self, model: llama.llama_model_p, tokens: int, threads: int) -> None:
        self._spare = tokens // 2  # For the system prompts that are not in use.
        options = llama.llama_context_default_params()
        options.n_ctx = tokens + self._spare
        options.n_batch, options.n_ubatch = options.n_ctx, BATCH
        options.n_seq_max = SYSTEM_PROMPTS + BRANCHES
        options.kv_unified = True
        options.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED  # A fifth slower on AVX2.
        context = llama.llama_init_from_model(model, options)
        if not context or not (memory := llama.llama_get_memory(context)):
            raise ApplianceError("The language model does not fit in memory. Free some.")
        self._context, self._memory, self._cores = context, memory, Cores(threads)
        self._batch = llama.llama_batch_init(options.n_ctx, 0, 1 + BRANCHES)
        self._sequences = [_Sequence(index) for index in range(SYSTEM_PROMPTS)]  # Oldest first.
        vocabulary = llama.llama_model_get_vocab(model)
        self._width = llama.llama_vocab_n_tokens(vocabulary) if vocabulary else 0

    def logits(
        self, prompt: Prompt, replies: Sequence[Sequence[int]], deadline: float
    ) -> list[NDArray[np.float32]]:
        """The next token's logits after each of up to `BRANCHES` replies, until the next call."""
        sequence = self._sequence_for(prompt.system)
        common = shared_length(*replies)
        trunk = [*prompt.system, *prompt.rest, *replies[0][:common]]
        # The last token is always evaluated, since its logits may be wanted.
        if trunk[: len(sequence.held)] != sequence.held or len(trunk) == len(sequence.held):
            self._keep(sequence, shared_length(sequence.held, trunk[:-1]))
        while len(trunk) - len(sequence.held) > BATCH:
            self._evaluate(sequence, trunk[: len(sequence.held) + BATCH], [], deadline)
        return self._evaluate(sequence, trunk, [tuple(it[common:]) for it in replies], deadline)

    def _sequence_for(self, system: list[int]) -> _Sequence:
        sequences = self._sequences
        if (latest := sequences[-1]).system == system:
            return latest
        self._keep(latest, len(latest.system))
        sequence = next((it for it in sequences if it.system == system), sequences[0])
        if sequence.system != system:
            # Prompts often differ only near their end: start from the one that is most alike.
            nearest = max(sequences, key=lambda it: shared_length(it.held, system))
            held = system[: shared_length(nearest.held, system)]
            if nearest is not sequence:
                self._keep(sequence, 0)
                llama.llama_memory_seq_cp(self._memory, nearest.id, sequence.id, 0, len(held))
            sequence.system, sequence.held = system, held
            self._keep(sequence, len(held))
        sequences.remove(sequence)
        for oldest in sequences:
            if sum(len(it.held) for it in sequences) > self._spare:
                self._keep(oldest, 0)
        sequences.append(sequence)
        return sequence

    def _keep(self, sequence: _Sequence, length: int) -> None:
        if not llama.llama_memory_seq_rm(self._memory, sequence.id, length, -1):
            raise ApplianceError("A recurrent language model cannot be used. Choose another.")
        del sequence.held[length:]

    def _evaluate(
        self, sequence: _Sequence, trunk: list[int], tails: list[tuple[int, ...]], deadline: float
    ) -> list[NDArray[np.float32]]:
        """One batch: the trunk's new tokens, then the tree of the tails, a sequence for each."""
        seconds_left(deadline)
        branches = {tail: SYSTEM_PROMPTS + index for index, tail in enumerate(tails) if tail}
        self._batch.n_tokens = 0
        for position in range(len(sequence.held), len(trunk)):
            self._add(trunk[position], position, [sequence.id, *branches.values()])
        rows: dict[tuple[int, ...], int] = {(): self._batch.n_tokens - 1}
        for node in sorted({tail[: end + 1] for tail in branches for end in range(len(tail))}):
            rows[node] = self._batch.n_tokens
            through = [branch for tail, branch in branches.items() if tail[: len(node)] == node]
            self._add(node[-1], len(trunk) + len(node) - 1, through)
        for tail in tails:
            self._batch.logits[rows[tail]] = True

        for branch in branches.values():
            llama.llama_memory_seq_cp(self._memory, sequence.id, branch, -1, -1)
        with self._cores.taken() as threads:
            llama.llama_set_n_threads(self._context, threads, threads)
            status = llama.llama_decode(self._context, self._batch)
        for branch in branches.values():
            llama.llama_memory_seq_rm(self._memory, branch, -1, -1)
        if status:
            self._keep(sequence, 0)
            raise UnavailableError(f"llama.cpp failed with code {status}. Try a shorter text.")
        sequence.held = trunk
        found = (llama.llama_get_logits_ith(self._context, rows[tail]) for tail in tails)
        return [np.ctypeslib.as_array(row, (self._width,)) for row in found]

    def _add(self, token: int, position: int, sequences: list[int]) -> None:
        batch, row = self._batch, self._batch.n_tokens
        batch.token[row], batch.pos[row], batch.logits[row] = token, position, False
        batch.n_seq_id[row] = len(sequences)
        for index, sequence in enumerate(sequences):
            batch.seq_id[row][index] = sequence
        batch.n_tokens += 1
