"""GBNF grammars from plain text."""

from collections.abc import Iterable

_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(0x20), 0x7F)} | {
    ord('"'): '\\"',
    ord("\\"): "\\\\",
}


def literal(text: str) -> str:
    """The GBNF that matches exactly `text`."""
    return f'"{text.translate(_ESCAPES)}"'


def one_of_each(groups: Iterable[Iterable[str]]) -> str:
    """The grammar of one text from each group, in order."""
    return "root ::= " + " ".join(f"({' | '.join(map(literal, group))})" for group in groups)
