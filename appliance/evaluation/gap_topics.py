"""Groups the questions that went unanswered by meaning, a few at a time, between turns."""

import numpy as np

from appliance.inference.encoders import Embedder
from appliance.records.database import Records
from appliance.records.gaps import assign_topic, recent_topics, ungrouped

_BATCH = 32
# A question is compared with the topics last used, so that its cost does not grow with the years.
_TOPICS_COMPARED = 5000
# Embedders differ in how alike they find any two texts, so nearness is measured from that level.
_UNRELATED = (
    "¿A qué hora abre la sucursal?",
    "¿Cuánto cuesta una transferencia?",
    "El cliente olvidó su contraseña",
    "¿Quién autoriza un préstamo?",
)
# On 16 questions with `compact`, this kept all but one pair of different subjects apart, and
# joined half of the paraphrases. A split topic misleads less than a mixed one.
_NEAR = 0.62


def group_gaps(records: Records, embedder: Embedder) -> int:
    """Each question joins the topic whose first question is nearest, or starts one.

    Returns how many it took, which is 0 when none is left.
    """
    with records.reading() as db:
        if not (messages := ungrouped(db, _BATCH)):
            return 0
        known = recent_topics(db, embedder.checksum, _TOPICS_COMPARED)
    unrelated = embedder.queries(_UNRELATED)
    level = float((unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean())
    # One at a time, so that a turn never queues behind the whole batch.
    vectors = np.stack([embedder.queries([message])[0] for message in messages.values()])
    stored = np.frombuffer(b"".join(known.values()), np.float16).reshape(-1, vectors.shape[1])
    cosines = vectors @ np.vstack([stored, vectors]).T
    # A question of this batch has a place here too, filled if it starts a topic.
    places: list[int | None] = [*known, *[None] * len(messages)]
    open_places = np.arange(len(places)) < len(known)
    with records.writing() as db:
        for index, turn in enumerate(messages):
            near = np.where(open_places, cosines[index], -1)
            joins = near.max() >= level + _NEAR * (1 - level)
            nearest = places[int(near.argmax())] if joins else None
            vector = vectors[index].astype(np.float16).tobytes()
            topic = assign_topic(db, turn, nearest, embedder.checksum, vector)
            if topic not in (None, nearest):
                places[len(known) + index], open_places[len(known) + index] = topic, True
    return len(messages)
