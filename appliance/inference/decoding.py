"""The two things asked of a language model, written once for both engines.

A choice is not generated token by token. Its options are tokenised into a tree, the text that
they share is evaluated in one batch, and logits are read only where the tree forks. An option's
probability is the product of its branches' probabilities among those that the grammar allows.
"""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from appliance.errors import UnavailableError
from appliance.inference.chatml import build_prompt
from appliance.inference.engine import Engine, Fork, Token
from appliance.inference.grammar import one_of_each

Ids = tuple[int, ...]


@dataclass(frozen=True)
class Choice:
    name: str
    options: Sequence[str]

    def __post_init__(self) -> None:
        if not self.options:
            raise ValueError(f"The choice {self.name!r} has no options.")


@dataclass(frozen=True)
class Chosen:
    json: str
    values: dict[str, str]
    probabilities: dict[str, dict[str, float]]  # Each choice's, given the values before it.
    grammar: str
    milliseconds: float = 0


def write(
    system: str, user: str, grammar: str, max_tokens: int, engine: Engine, deadline: float
) -> str:
    max_tokens = min(max_tokens, engine.context_tokens // 2)
    prompt = build_prompt(system, user, max_tokens, engine, deadline)
    return engine.generate(prompt, grammar, max_tokens, deadline)


def choose(
    system: str, user: str, choices: Sequence[Choice], engine: Engine, deadline: float
) -> Chosen:
    members = [_members(engine, choices, index, deadline) for index in range(len(choices))]
    groups = [list(map(_text, member.values())) for member in members]
    grammar = one_of_each(groups)
    longest = sum(max(map(len, member.values())) for member in members)
    if longest > engine.context_tokens // 2:
        raise UnavailableError(
            "The options are too long for the language model. Raise models.context_tokens."
        )
    prompt = build_prompt(system, user, longest, engine, deadline)

    said: list[Token] = []
    values: dict[str, str] = {}
    probabilities: dict[str, dict[str, float]] = {}
    for index, (choice, member) in enumerate(zip(choices, members, strict=True)):
        forks = _forks(said, list(member.values()), groups[index + 1 :])
        logits = engine.logits(prompt, grammar, forks, deadline) if forks else []
        shares = {
            fork.said: dict(zip(fork.candidates, _softmax(row), strict=True))
            for fork, row in zip(forks, logits, strict=True)
        }
        odds = {
            option: _probability(_ids([*said, *tokens]), shares)
            for option, tokens in member.items()
        }
        probabilities[choice.name] = odds
        values[choice.name] = best = max(odds, key=odds.__getitem__)
        said += member[best]
    return Chosen(_text(said), values, probabilities, grammar)


def _members(
    engine: Engine, choices: Sequence[Choice], index: int, deadline: float
) -> dict[str, Sequence[Token]]:
    """Each option as its stretch of the JSON object, cut where the model's own tokens end."""
    choice = choices[index]
    opening = '{"' if index == 0 else ""
    closing = '"}' if index == len(choices) - 1 else '","'
    key = opening + _spelt(engine, opening, choice.name, '":"', deadline) + '":"'
    return {
        option: _continuation(
            engine, key + _spelt(engine, '":"', option, closing, deadline) + closing, deadline
        )
        for option in choice.options
    }


def _spelt(engine: Engine, before: str, text: str, after: str, deadline: float) -> str:
    """The inside of a JSON string. It is escaped to ASCII if a token would split a character."""
    readable, escaped = (
        json.dumps(text, ensure_ascii=only_ascii)[1:-1].replace("<", "\\u003c")
        for only_ascii in (False, True)
    )
    if readable == escaped:
        return readable
    placed = before + readable + after
    pieces = (token.piece for token in _continuation(engine, placed, deadline))
    whole = "".join(piece.decode(errors="ignore") for piece in pieces) == placed
    return readable if whole else escaped


def _continuation(engine: Engine, text: str, deadline: float) -> Sequence[Token]:
    """Some vocabularies put a space before a text. A line break goes first, to take it."""
    tokens = engine.tokenize("\n" + text, False, deadline)
    return tokens[next(i for i, token in enumerate(tokens) if b"\n" in token.piece) + 1 :]


def _forks(said: list[Token], options: list[Sequence[Token]], later: list[list[str]]) -> list[Fork]:
    onward: dict[Ids, list[Sequence[Token]]] = defaultdict(list)
    for tokens in options:
        path = _ids([*said, *tokens])
        for position in range(len(tokens)):
            onward[path[: len(said) + position]].append(tokens[position:])
    return [
        Fork(path, candidates, one_of_each([map(_text, rests), *later]))
        for path, rests in onward.items()
        if len(candidates := tuple(dict.fromkeys(rest[0].id for rest in rests))) > 1
    ]


def _probability(path: Ids, shares: dict[Ids, dict[int, float]]) -> float:
    on_path = (share[path[len(at)]] for at, share in shares.items() if path[: len(at)] == at)
    return math.prod(on_path, start=1.0)


def _softmax(logits: list[float]) -> list[float]:
    top = max(logits)
    weights = [math.exp(logit - top) for logit in logits]
    total = sum(weights)
    if math.isnan(total):
        raise UnavailableError("The language model gives NaN. Run `appliance models verify`.")
    return [weight / total for weight in weights]


def _ids(tokens: Sequence[Token]) -> Ids:
    return tuple(token.id for token in tokens)


def _text(tokens: Sequence[Token]) -> str:
    return b"".join(token.piece for token in tokens).decode()
