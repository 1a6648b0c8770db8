"""The index is replaced or damaged while a server answers from it."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from appliance.indexing.run import index
from appliance.knowledge import schema
from appliance.knowledge.pointer import read_pointer

QUESTION = "¿Cuántos días se conservan las grabaciones de la bóveda?"
POLICY = """# Manual de bóveda

## Grabaciones

Las grabaciones de la bóveda se conservan {} días naturales.

## Llaves

El gerente resguarda las llaves de la sucursal.
"""


@pytest.fixture
def site(make_site):
    return make_site({"corpus/boveda.md": POLICY.format(30)})


def publish(site, models, days):
    (site.corpus / "boveda.md").write_text(POLICY.format(days), encoding="utf-8")
    assert index(site, models).outcome == "published"


def days_in(reply):
    (days,) = re.findall(r"(\d+) días", reply["response"])
    assert f"{days} días" in reply["sources"][0]["content"]
    return int(days)


def overwrite(site, name):
    """In place, as a failing disk would: whoever has the file open sees it too."""
    file = read_pointer(site.data).current.folder(site.data) / name
    with file.open("r+b") as opened:
        opened.write(b"\xff" * file.stat().st_size)


def test_a_reindex_under_load_fails_no_turn_and_never_goes_back(teller_at, site, models):
    teller, finished = teller_at(site), threading.Event()

    def keep_asking():
        seen = [days_in(teller.ask(QUESTION))]
        while not finished.wait(0.05):
            seen.append(days_in(teller.ask(QUESTION)))
        return seen

    assert days_in(teller.ask(QUESTION)) == 30
    with ThreadPoolExecutor(3) as callers:
        calls = [callers.submit(keep_asking) for _ in range(3)]
        try:
            # The third run deletes the snapshot that the server started with.
            for days in (45, 60, 90):
                publish(site, models, days)
        finally:
            finished.set()
    for seen in (call.result() for call in calls):
        assert seen == sorted(seen)
        assert set(seen) <= {30, 45, 60, 90}
    assert days_in(teller.ask(QUESTION)) == 90


def test_a_damaged_new_index_is_passed_over_until_it_is_rebuilt(teller_at, site, models):
    teller = teller_at(site)
    for days, name in ((45, schema.DATABASE), (60, schema.VECTORS)):
        served = days_in(teller.ask(QUESTION))
        publish(site, models, days)
        overwrite(site, name)
        assert days_in(teller.ask(QUESTION)) == served
        assert teller.client.get("/health").status_code == 200
        index(site, models)
        assert days_in(teller.ask(QUESTION)) == days
    assert teller.served.log.read_text().count("The old index stays in use") == 2


def test_damage_to_the_index_in_use_is_a_503_with_the_remedy(teller_at, sample_site, models):
    teller, question = teller_at(sample_site), "Explícame los pasos de una aclaración"
    overwrite(sample_site, schema.DATABASE)
    for response in (teller.send(question), teller.client.get("/health")):
        assert response.status_code == 503
        assert "Run `appliance index`" in response.json()["detail"]
    index(sample_site, models)
    assert teller.ask(question)["outcome"] == "answer"
    assert teller.client.get("/health").status_code == 200
