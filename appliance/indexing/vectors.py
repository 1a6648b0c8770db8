"""Embeds a document's sentences, each in the light of its title, heading and lead-in."""

import numpy as np
from numpy.typing import NDArray

from appliance.inference.encoders import Embedder
from appliance.knowledge.documents import Document

# Adding vectors finds sentences as well as embedding each with its caption (measured on three
# sites), and reads about half as many tokens.
_TITLE, _HEADING, _ANTECEDENT = 0.5, 0.3, 0.4


def sentence_vectors(document: Document, embedder: Embedder) -> NDArray[np.float32]:
    sentences = document.sentences
    texts = [sentence.text for sentence in sentences]
    headings = [" ".join(sentence.headings[-2:]) or document.title for sentence in sentences]
    vectors = embedder.passages([*texts, *headings, document.title])
    own, above, title = vectors[: len(texts)], vectors[len(texts) : -1], vectors[-1]
    total = own + _HEADING * above + _TITLE * title
    for position in range(len(sentences)):
        if (antecedent := document.antecedent(position)) is not None:
            total[position] += _ANTECEDENT * own[antecedent]
    unit: NDArray[np.float32] = total / np.linalg.norm(total, axis=1, keepdims=True)
    return unit
