"""A ChatML prompt as token ids, in which only the frame can hold a control token."""

import re

from appliance.errors import ApplianceError
from appliance.inference.engine import Engine, Prompt
from appliance.inference.limits import ends

START, END = "<|im_start|>", "<|im_end|>"
# llama.cpp matches tokens such as <think> and <tool_call> even when told to read plain text.
_TAG = re.compile(r"<(?=[^\s<>]+>)")
# Prose averages under 5 characters a token. Cutting first bounds the tokenizer's work.
_CHARACTERS_PER_TOKEN = 8


def build_prompt(system: str, user: str, reply: int, engine: Engine, deadline: float) -> Prompt:
    """Leaves room for `reply` tokens, by dropping the middle of a text that is too long."""
    if START not in engine.template:
        raise ApplianceError(
            "The language model does not use the ChatML template. Choose one that does, as Qwen."
        )

    def frame(text: str) -> list[int]:
        return [token.id for token in engine.tokenize(text, True, deadline)]

    def plain(text: str) -> list[int]:
        text = _TAG.sub("< ", ends(text, _CHARACTERS_PER_TOKEN * engine.context_tokens))
        return [token.id for token in engine.tokenize(text, False, deadline)]

    no_thinking = "<think>\n\n</think>\n\n" if "enable_thinking" in engine.template else ""
    opening = frame(f"{START}system\n")
    turn = frame(f"{END}\n{START}user\n")
    closing = frame(f"{END}\n{START}assistant\n{no_thinking}")
    room = engine.context_tokens - reply - len(opening + turn + closing)
    message = plain(user)
    instructions = ends(plain(system), room - min(len(message), room // 2))
    return Prompt(opening + instructions + turn, ends(message, room - len(instructions)) + closing)
