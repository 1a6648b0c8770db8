"""A model of SmolLM2's family, from safetensors to a Q8_0 GGUF file."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from safetensors.torch import load_file
from transformers import AutoConfig, AutoTokenizer

from appliance.errors import ApplianceError

Q8_0 = gguf.GGMLQuantizationType.Q8_0


def export_gguf(name: str, source: Path, target: Path) -> None:
    config = AutoConfig.from_pretrained(source, local_files_only=True)
    described = json.loads((source / "tokenizer.json").read_bytes())
    steps = [it["type"] for it in (described["pre_tokenizer"] or {}).get("pretokenizers", [])]
    if (
        config.model_type != "llama"
        or config.rope_parameters["rope_type"] != "default"
        or steps != ["Digits", "ByteLevel"]
    ):
        raise ApplianceError(f"{name} is not of SmolLM2's family. Name a GGUF file of it instead.")

    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    _add_vocabulary(writer, source, described["model"]["merges"])
    _add_weights(writer, source, config)
    finish_gguf(writer)


def finish_gguf(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer: gguf.GGUFWriter, source: Path, merges: list[str | list[str]]) -> None:
    tokenizer = AutoTokenizer.from_pretrained(source, local_files_only=True)
    ids = range(len(tokenizer))
    control = tokenizer.added_tokens_decoder
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(list(ids)))
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in ids]
    )
    writer.add_token_merges([it if isinstance(it, str) else " ".join(it) for it in merges])
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)


def _add_weights(writer: gguf.GGUFWriter, source: Path, config: Any) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    heads = {"q_proj": config.num_attention_heads, "k_proj": config.num_key_value_heads}
    for file in sorted(source.glob("*.safetensors")):
        for key, tensor in load_file(file).items():
            weights = tensor.float().numpy()
            if count := heads.get(key.split(".")[-2]):
                weights = _interleaved(weights, count)
            name = names.get_name(key, try_suffixes=(".weight",))
            if name is None:
                raise ValueError(f"unknown tensor {key}")
            if weights.ndim == 1:
                writer.add_tensor(name, weights)
            else:
                writer.add_tensor(name, gguf.quantize(weights, Q8_0), raw_dtype=Q8_0)


def _interleaved(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """transformers rotates a head's two halves against each other; llama.cpp, adjacent rows."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
