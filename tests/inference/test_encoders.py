from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.inference.limits import ends, windows
from appliance.inference.reference import PASSAGES, QUERY
from appliance.inference.tokenizer import SENTENCEPIECE, load_tokenizer

FILLER = "El comité revisa cada trimestre los informes de la red de sucursales. "


def test_vectors_are_float32_unit_rows_in_the_order_given(models):
    vectors = models.embedder.passages([*PASSAGES, "", PASSAGES[0]])
    assert (vectors.dtype, vectors.shape) == (np.float32, (6, models.embedder.dimensions))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert np.array_equal(vectors[0], vectors[5])
    assert (vectors[:5] @ models.embedder.queries([QUERY])[0]).argmax() == 0


def test_no_texts_give_no_rows(models):
    assert models.embedder.queries([]).shape == (0, models.embedder.dimensions)
    assert models.reranker.score(QUERY, []).shape == (0,)


def test_a_result_does_not_depend_on_the_other_texts(models):
    alone = [models.embedder.passages([text])[0] for text in PASSAGES]
    assert np.array_equal(models.embedder.passages(PASSAGES), alone)
    alone = [models.reranker.score(QUERY, [text])[0] for text in PASSAGES]
    assert np.array_equal(models.reranker.score(QUERY, PASSAGES), alone)


def test_callers_on_several_threads_get_the_same_results(models):
    with ThreadPoolExecutor(4) as callers:
        results = list(callers.map(lambda _: models.reranker.score(QUERY, PASSAGES), range(4)))
    assert all(np.array_equal(result, results[0]) for result in results)


def test_the_end_of_a_long_text_counts_in_its_vector(models):
    texts = [FILLER * 12 + ending * 8 for ending in (PASSAGES[0], PASSAGES[3])]
    on_topic, off_topic = models.embedder.passages(texts) @ models.embedder.queries([QUERY])[0]
    assert on_topic > off_topic + 0.05


def test_an_answer_past_the_token_limit_is_scored(models):
    found, absent = models.reranker.score(QUERY, [FILLER * 36 + PASSAGES[0], FILLER * 36])
    assert found > absent + 2


def test_a_question_at_the_end_of_a_long_message_is_read(models):
    def score(middle, end):
        return models.reranker.score(FILLER * 25 + middle + FILLER * 25 + end, PASSAGES[:1])[0]

    assert score("", QUERY) == score("Hoy llueve. ", QUERY) != score("", "¿Hoy llueve?")


@pytest.mark.parametrize("text", ["</s></s> <s> <pad> <mask>", "\ud83d", "\x00"])
def test_special_tokens_and_broken_characters_are_plain_text(models, text):
    tokenize = load_tokenizer(models.folder / models.parts["embedder"].folder / SENTENCEPIECE)
    assert not {0, 1, 2, 250001} & set(tokenize(text))
    assert np.isfinite(models.reranker.score(text, [text])).all()


def test_common_words_are_known_and_misspellings_are_not(models):
    words = ["tarjeta", "crédito", "tarjta", "dos palabras", ""]
    assert list(map(models.embedder.knows, words)) == [True, True, False, False, False]


def test_the_encoders_share_one_vocabulary(models):
    first, second = (
        load_tokenizer(models.folder / models.parts[role].folder / SENTENCEPIECE)
        for role in ("embedder", "reranker")
    )
    assert first is second


@given(st.integers(0, 2000), st.integers(4, 512))
def test_windows_cover_every_short_stretch_within_the_size(length, size):
    tokens, overlap = list(range(length)), size // 4
    parts = windows(tokens, size, overlap)
    assert max(map(len, parts)) <= size
    assert parts[0] + [token for part in parts[1:] for token in part[overlap:]] == tokens


@pytest.mark.parametrize(("size", "kept"), [(9, "abcde"), (3, "ade"), (1, "e"), (0, "")])
def test_shortening_drops_the_middle(size, kept):
    assert ends("abcde", size) == kept
