"""What the encoders are given to read."""

from appliance.knowledge.query import query_text

STORY = "El comité revisa cada trimestre los informes de la red de sucursales."
ASK = "¿Cuántos días tiene el banco para responder una aclaración?"


def test_text_that_is_pasted_again_is_read_once():
    assert query_text(f"{STORY} " * 3, f"{ASK} " * 3) == f"{STORY} {ASK}"


def test_a_sibling_question_keeps_the_words_that_it_shares():
    first, second = "¿Cuánto tarda la aclaración de débito?", "¿Cuánto tarda la aclaración de SPEI?"
    assert query_text(first, second) == f"{first} {second}"
