"""Files that can be read, and still must not be published: customers' data, or far too much."""

from collections.abc import Iterable

from appliance.indexing.readings import Reading
from appliance.settings.indexing import IndexingSettings
from appliance.spanish.identifiers import Identifier, find_identifiers


def count_identifiers(texts: Iterable[str]) -> int:
    """Distinct ones: a manual repeats its example."""
    return len({found.value for text in texts for found in find_identifiers(text) if _own(found)})


def refusal(reading: Reading, limits: IndexingSettings) -> str | None:
    found, most = reading.identifiers, limits.max_identifiers
    # A short list that holds little else is as much a mistake as a long one.
    if found > most or (found > most / 4 and 2 * found >= reading.sentences):
        return (
            f"It looks like customers' data: it holds {found} card numbers, CLABEs, CURPs, RFCs "
            "or INE keys. Remove it, or raise `indexing.max_identifiers` if they are examples."
        )
    if reading.sentences > limits.max_sentences:
        return (
            f"It has over {limits.max_sentences:,} sentences or rows. "
            "Split it, or raise `indexing.max_sentences`."
        )
    return None


def _own(found: Identifier) -> bool:
    """Phones, emails and companies' RFCs also fill a directory of branches or suppliers."""
    return found.kind not in ("phone", "email") and (found.kind != "rfc" or len(found.value) > 12)
