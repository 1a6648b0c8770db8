"""The jobs that a language model may do in an answer, once it has qualified for them."""
