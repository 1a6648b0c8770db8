"""Text into an encoder's token ids. Special tokens written in the text stay text."""

import threading
from collections.abc import Callable
from pathlib import Path
from weakref import WeakValueDictionary

from appliance.inference.installation import sha256
from appliance.inference.limits import utf8

SENTENCEPIECE = "sentencepiece.bpe.model"
TOKENIZERS = "tokenizer.json"

_lock = threading.Lock()
_loaded: "WeakValueDictionary[str, Callable[[str], list[int]]]" = WeakValueDictionary()


def load_tokenizer(path: Path) -> Callable[[str], list[int]]:
    """Models with the same vocabulary share one copy of it."""
    checksum = sha256(path)
    with _lock:
        if (tokenize := _loaded.get(checksum)) is None:
            tokenize = _xlm_roberta(path) if path.name == SENTENCEPIECE else _general(path)
            _loaded[checksum] = tokenize
        return tokenize


def _xlm_roberta(path: Path) -> Callable[[str], list[int]]:
    """sentencepiece holds these 250,000 pieces in a fraction of the memory of `tokenizers`."""
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_file=str(path))
    # XLM-R numbers the pieces from one further on, and moves the unknown piece from 0 to 3.
    return lambda text: [piece + 1 if piece else 3 for piece in pieces.encode(utf8(text))]


def _general(path: Path) -> Callable[[str], list[int]]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return lambda text: list(tokenizer.encode(utf8(text).decode(), add_special_tokens=False).ids)
