"""Embeds a document's sentences, each in the light of its title, heading and lead-in."""

import numpy as np
from numpy.typing import NDArray

from appliance.inference.encoders import Embedder
from appliance.knowledge.documents import Document
from appliance.spanish.text import uncapitalised

# Adding vectors finds sentences as well as embedding each with its caption (measured on three
# sites), and reads about half as many tokens.
_TITLE, _HEADING, _ANTECEDENT = 0.5, 0.3, 0.4


def ingredients(document: Document, position: int) -> list[tuple[str, float]]:
    """The texts whose vectors add up to a sentence's, each with its weight."""
    sentence, antecedent = document.sentences[position], document.antecedent(position)
    heading = " ".join(sentence.headings[-2:]) or document.title
    parts = [(sentence.text, 1.0), (heading, _HEADING), (document.title, _TITLE)]
    if antecedent is not None:
        parts.append((document.sentences[antecedent].text, _ANTECEDENT))
    return [(uncapitalised(text), weight) for text, weight in parts]


def sentence_vectors(document: Document, embedder: Embedder) -> NDArray[np.float32]:
    recipes = [ingredients(document, position) for position in range(len(document.sentences))]
    texts = list({text: None for recipe in recipes for text, _ in recipe})
    vectors = dict(zip(texts, embedder.passages(texts), strict=True))
    total = np.array([sum(weight * vectors[text] for text, weight in recipe) for recipe in recipes])
    unit: NDArray[np.float32] = total / np.linalg.norm(total, axis=1, keepdims=True)
    return unit
