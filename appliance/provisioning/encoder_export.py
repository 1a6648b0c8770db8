"""A sentence-transformers model as the int8 files that `appliance.inference.encoders` serves."""

import re
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer

from appliance.errors import ApplianceError
from appliance.inference.encoders import GRAPH, LAYOUT, SCALES, TABLE, Embedder, Layout, Reranker
from appliance.inference.reference import PASSAGES, QUERY
from appliance.inference.tokenizer import SENTENCEPIECE, TOKENIZERS, load_tokenizer
from appliance.provisioning.outliers import levelled_outliers
from appliance.provisioning.tuning import apply_delta

# Eager attention exports as plain matrix products, with no mask to compute.
LOADING = {
    "device": "cpu",
    "local_files_only": True,
    "model_kwargs": {"attn_implementation": "eager", "dtype": torch.float32},
}
# Beyond this a window costs more, by attention's square, than its context is worth.
MAX_TOKENS = 512
# The `compact` models give 0.99 and 0.03; a broken export gives nothing like it.
LEAST_COSINE = 0.97
MOST_LOGIT_ERROR = 0.1  # As a share of the range of the scores.


def prepare_embedder(name: str, source: Path, folder: Path, delta: Path | None) -> None:
    model = SentenceTransformer(str(source), **LOADING).eval()
    transformer, *pooling = model
    apply_delta(transformer.auto_model, delta)

    def forward(vectors: Any, types: Any) -> Any:
        states = transformer.auto_model(inputs_embeds=vectors, token_type_ids=types)[0]
        features = {"token_embeddings": states, "attention_mask": torch.ones_like(types)}
        for module in pooling:
            features = module(features)
        return features["sentence_embedding"]

    query, passage = _prefixes(name, model.prompts)
    with levelled_outliers(transformer.auto_model):
        expected = model.encode(list(PASSAGES), prompt=passage, normalize_embeddings=True)
    _export(model, transformer.auto_model.get_input_embeddings(), forward, folder)
    layout = _layout(model.tokenizer, model.max_seq_length, source, folder, pair=False)
    _save(layout.model_copy(update={"query_prefix": query, "passage_prefix": passage}), folder)

    with ThreadPoolExecutor(1) as pool:
        cosine = (Embedder(folder, "", pool).passages(PASSAGES) * expected).sum(axis=1).min()
    _require_parity(name, cosine >= LEAST_COSINE)


def prepare_reranker(name: str, source: Path, folder: Path, delta: Path | None) -> None:
    reranker = CrossEncoder(str(source), **LOADING).eval()
    if reranker.num_labels != 1:
        raise ApplianceError(f"{name} does not give one score a pair. Name a reranker.")
    apply_delta(reranker.model, delta)
    pairs = [(QUERY, passage) for passage in PASSAGES]
    with levelled_outliers(reranker.model):
        expected = reranker.predict(pairs, activation_fn=torch.nn.Identity())
    export_reranker(reranker.model, folder)
    _save(_layout(reranker.tokenizer, reranker.max_seq_length, source, folder, pair=True), folder)

    with ThreadPoolExecutor(1) as pool:
        error = np.abs(Reranker(folder, pool).score(QUERY, PASSAGES) - expected).max()
    _require_parity(name, error <= MOST_LOGIT_ERROR * np.ptp(expected))


def export_reranker(model: Any, folder: Path) -> None:
    """`model` is a transformers sequence classifier. The graph's first output is its logit."""

    def forward(vectors: Any, types: Any) -> Any:
        return model(inputs_embeds=vectors, token_type_ids=types).logits

    with ExitStack() as hooks:
        if model.config.model_type in ("bert", "roberta", "xlm-roberta"):
            hooks.enter_context(first_token_only(model))
        _export(model, model.get_input_embeddings(), forward, folder)


def first_token_only(model: Any) -> Any:
    """A BERT head reads only the first token, so after the last attention the other tokens can be
    dropped: three quarters of one layer's work, and no change in the result. Gives the hook."""
    after_attention = model.base_model.encoder.layer[-1].attention.output
    return after_attention.register_forward_pre_hook(
        lambda _, inputs: tuple(states[:, :1] for states in inputs)
    )


def _export(model: Any, tokens: Any, forward: Callable[[Any, Any], Any], folder: Path) -> None:
    """The graph starts from token vectors, whose table is kept apart, with a scale a row."""
    table = tokens.weight.detach().numpy()
    scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-12) / 127
    np.save(folder / TABLE, np.rint(table / scales).astype(np.int8))
    np.save(folder / SCALES, scales)

    graph = torch.nn.Module()
    graph.model, graph.forward = model, forward
    exact = folder / "float.onnx"
    torch.onnx.export(
        graph.eval(),
        (torch.tensor(table[None, :9]), torch.zeros(1, 9, dtype=torch.long)),
        exact,
        input_names=["vectors", "types"],
        dynamic_axes={"vectors": {1: "length"}, "types": {1: "length"}},
        opset_version=17,
        dynamo=False,
    )
    quantize_dynamic(
        exact,
        folder / GRAPH,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        # Without VNNI, products of full 8-bit weights overflow their 16-bit sums. The CPU that
        # prepares a model is seldom the one that serves it, so weights always take 7 bits.
        reduce_range=True,
    )
    exact.unlink()


def _layout(tokenizer: Any, max_tokens: int, source: Path, folder: Path, *, pair: bool) -> Layout:
    """Read the special tokens off an example, whose own tokens are known."""
    example = tokenizer.backend_tokenizer
    example.no_padding()
    encoded = example.encode("a", "b") if pair else example.encode("a")
    own = [index for index, special in enumerate(encoded.special_tokens_mask) if not special]
    first, last = own[0], own[-1]
    return Layout(
        tokenizer=_save_tokenizer(tokenizer, source, folder),
        max_tokens=min(max_tokens, MAX_TOKENS),
        opening=encoded.ids[:first],
        separator=encoded.ids[first + 1 : last],
        closing=encoded.ids[last + 1 :],
        second_type=encoded.type_ids[last] if "token_type_ids" in tokenizer("a") else 0,
    )


def _save_tokenizer(tokenizer: Any, source: Path, folder: Path) -> str:
    if (pieces := source / SENTENCEPIECE).exists():
        texts = [QUERY, *PASSAGES, "  ÑANDÚ\tﬁn\n№ 5 — e\u0301l \U0001fae0"]
        expected = tokenizer(texts, add_special_tokens=False).input_ids
        if list(map(load_tokenizer(pieces), texts)) == expected:
            shutil.copyfile(pieces, folder / SENTENCEPIECE)
            return SENTENCEPIECE
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZERS), pretty=False)
    return TOKENIZERS


def _prefixes(name: str, prompts: dict[str, str]) -> tuple[str, str]:
    query, passage = prompts.get("query"), prompts.get("document") or prompts.get("passage")
    # The E5 models need their prefixes, and say so only in their model cards.
    if not (query or passage) and re.search(r"(?<![a-z0-9])e5(?![a-z0-9])", Path(name).name, re.I):
        return "query: ", "passage: "
    return query or "", passage or ""


def _save(layout: Layout, folder: Path) -> None:
    (folder / LAYOUT).write_text(layout.model_dump_json(indent=1), encoding="utf-8")


def _require_parity(name: str, holds: bool) -> None:
    if not holds:
        raise ApplianceError(f"{name} loses its accuracy as int8 ONNX. Name another model.")
