"""The router's model call: `choose` against llama-cpp-python's stock JSON mode.

Both get the router's own prompt and options, the same weights and threads, a warm system prompt
and a new message each time. `--standard-shape` repeats it on RANDOM weights of the shape of
Qwen2.5-1.5B in Q4_K_M, which gives that model's timing and nothing about its answers. That file
keeps SmolLM2's tokenizer, which cuts Spanish finer than Qwen's, so its times err on the slow side.
"""

import argparse
import json
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import gguf
import numpy as np
from llama_cpp import Llama

from appliance.inference.installation import GGUF
from appliance.inference.installed import Models
from appliance.inference.language_model import LanguageModel
from appliance.inference.supervisor import Supervisor
from appliance.provisioning.gguf_export import finish_gguf
from appliance.routing import opinion
from appliance.settings.site import load_site

TARGET = 6
DOMAINS = {
    "A1": (
        "Aclaraciones",
        "Cargos no reconocidos, retiros y transferencias que el cliente objeta.",
    ),
    "A2": ("Cancelación de productos", "Cierre de cuentas, tarjetas y créditos, y sus requisitos."),
    "A3": ("Escalamiento de incidencias", "Fallas de sistemas y equipos, y a quién se reportan."),
    "A4": ("Actualización de datos", "Cambios de domicilio, teléfono, correo y beneficiarios."),
    "A5": ("Gestión de quejas", "Inconformidades por el servicio, su registro y su respuesta."),
}
MESSAGES = [
    "hola, tengo una duda",  # Warms the system prompt, and is not counted.
    "cuanto tarda un escalamiento y quien es responsable",
    "el cliente no reconoce un cargo de ayer",
    "q le pido al cte para cerrar su cuenta",
    "se cayó el sistema de cajas, ¿a quién le aviso?",
    "quiere cambiar su domicilio y no trae comprobante",
    "una señora se quiere quejar del gerente",
    "¿quién autoriza una cancelación con saldo?",
    "dónde se registra una inconformidad",
    "me recomiendas una película para hoy",
]
KINDS = [opinion.FACTS, opinion.STEPS, opinion.BOTH]
# The domains, actions and query types left open.
CASES = {
    "two domains open": (["A1", "A3"], [opinion.ASK], KINDS[1:2]),
    "everything open": (list(DOMAINS), [opinion.ASK, opinion.OFF_TOPIC], KINDS),
}


class StockJsonMode:
    def __init__(self, weights, settings):
        threads = settings.threads
        self._llama = Llama(
            str(weights),
            n_ctx=settings.context_tokens,
            n_threads=threads,
            n_threads_batch=threads,
            verbose=False,
        )

    def choose(self, system, user, choices):
        fields = {choice.name: {"enum": list(choice.options)} for choice in choices}
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        reply = self._llama.create_chat_completion(
            [{"role": "system", "content": system}, {"role": "user", "content": user}],
            response_format={"type": "json_object", "schema": schema},
            temperature=0,
        )
        return json.loads(reply["choices"][0]["message"]["content"])

    def close(self):
        self._llama.close()


def medians(model, calls):
    """Milliseconds for each case."""
    domains = {
        key: argparse.Namespace(id=key, name=it[0], description=it[1])
        for key, it in DOMAINS.items()
    }
    found = {}
    with closing(model):
        for case, open_options in CASES.items():
            times = []
            for message in MESSAGES[: calls + 1]:
                started = time.perf_counter()
                opinion.ask_model(model, message, domains, *open_options, [])
                times.append(1000 * (time.perf_counter() - started))
            found[case] = statistics.median(times[1:])
    return found


def compare(label, weights, settings, calls):
    ours = medians(LanguageModel(Supervisor(weights, settings), settings), calls)
    stock = medians(StockJsonMode(weights, settings), calls)
    for case in CASES:
        print(
            f"{label}, {case}: choose {ours[case]:.0f} ms, stock JSON mode {stock[case]:.0f} ms, "
            f"{stock[case] / ours[case]:.1f}x faster (target {TARGET}x)"
        )


def write_standard_shape(vocabulary_from, target):
    layers, width, inner, heads, kv_heads, vocabulary = 28, 1536, 8960, 12, 2, 151_936
    kv_width = width // heads * kv_heads
    writer = gguf.GGUFWriter(target, "qwen2")
    writer.add_context_length(32_768)
    writer.add_block_count(layers)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(inner)
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_layer_norm_rms_eps(1e-6)
    for name, field in gguf.GGUFReader(vocabulary_from).fields.items():
        if name.startswith("tokenizer."):
            value = field.contents()
            if name.endswith(".tokens"):
                value += [f"[unused{index}]" for index in range(len(value), vocabulary)]
            elif name.endswith(".token_type"):
                value += [gguf.TokenType.NORMAL.value] * (vocabulary - len(value))
            writer.add_key_value(name, value, field.types[0])

    random = np.random.default_rng(0)
    q4, q6 = gguf.GGMLQuantizationType.Q4_K, gguf.GGMLQuantizationType.Q6_K

    def matrix(name, rows, columns, kind):
        weights_a_block, size = gguf.GGML_QUANT_SIZES[kind]
        blocks = random.integers(0, 256, (rows * columns // weights_a_block, size), np.uint8)
        # Random bytes are valid weights, except for each block's float scales.
        scales = blocks.view(np.float16)
        scales[:, slice(0, 2) if kind == q4 else slice(-1, None)] = 1e-4
        writer.add_tensor(f"{name}.weight", blocks.reshape(rows, -1), raw_dtype=kind)

    matrix("token_embd", vocabulary, width, q4)
    matrix("output", vocabulary, width, q6)
    writer.add_tensor("output_norm.weight", np.ones(width, np.float32))
    for layer in range(layers):
        finer = q6 if layer % 2 else q4  # Q4_K_M gives half of these matrices six bits.
        for name, rows, kind in (("q", width, q4), ("k", kv_width, q4), ("v", kv_width, finer)):
            matrix(f"blk.{layer}.attn_{name}", rows, width, kind)
            writer.add_tensor(f"blk.{layer}.attn_{name}.bias", np.zeros(rows, np.float32))
        matrix(f"blk.{layer}.attn_output", width, width, q4)
        matrix(f"blk.{layer}.ffn_gate", inner, width, q4)
        matrix(f"blk.{layer}.ffn_up", inner, width, q4)
        matrix(f"blk.{layer}.ffn_down", width, inner, finer)
        for name in ("attn_norm", "ffn_norm"):
            writer.add_tensor(f"blk.{layer}.{name}.weight", np.ones(width, np.float32))
    finish_gguf(writer)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, choices=range(1, len(MESSAGES)), default=9)
    parser.add_argument("--standard-shape", action="store_true", help="takes some minutes")
    arguments = parser.parse_args()
    site = load_site(Path())
    settings = site.settings.models.model_copy(update={"choose_seconds": 600})
    models = Models(site)
    weights = models.folder / models.parts["language_model"].folder / GGUF
    compare(models.profile, weights, settings, arguments.calls)
    if arguments.standard_shape:
        with tempfile.TemporaryDirectory() as folder:
            write_standard_shape(weights, random_weights := Path(folder, GGUF))
            label = "RANDOM weights of Qwen2.5-1.5B's shape"
            compare(label, random_weights, settings, arguments.calls)


if __name__ == "__main__":
    main()
