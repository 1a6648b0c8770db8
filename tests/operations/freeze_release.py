"""Writes this release's fixture: `python -m tests.operations.freeze_release`.

Run it when a release is made, and never for one that is out: later releases must open it as it is.
Its people, password and keys are invented, and protect nothing.
"""

import json
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from appliance.access.accounts import add_account
from appliance.access.principal import COMMAND_LINE
from appliance.access.tokens import create_token
from appliance.indexing.run import index
from appliance.inference.installed import Models
from appliance.provisioning.sites import create_site
from appliance.records import outbox
from appliance.records.copies import copy_database
from appliance.records.database import FILE, Records
from appliance.records.keys import FOLDER
from appliance.records.verification import verify
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant
from tests.operations.conversations import INCIDENT, QUESTION, report_incident, say

RELEASES = Path(__file__).with_name("releases")
PASSWORD = "clave inventada de prueba"


def give_invented_keys(data):
    (data / FOLDER).mkdir(mode=0o700, parents=True)
    for name in ("audit", "seal"):
        (key := data / FOLDER / f"{name}.key").touch(mode=0o600)
        key.write_text(f"invented {name} key".ljust(32, "."))


def freeze(root, target):
    create_site(root)
    site = load_site(root)
    give_invented_keys(site.data)
    with closing(Models(site)) as models, closing(Records(site.data)) as records:
        index(site, models)
        assistant = Assistant(site, models)
        say(assistant, records, "question", QUESTION)
        say(assistant, records, "half", *INCIDENT[:3])
        say(assistant, records, "person", "quiero hablar con una persona")
        folio = report_incident(assistant, records, "case")
        with records.writing() as db:
            outbox.enqueue(db, folio, "mesa", "general", 30)
            add_account(db, COMMAND_LINE, "caja1", PASSWORD, (), ())
            token = create_token(db, COMMAND_LINE, "invented")
        facts = {"folio": folio, "head": str(verify(records)), "invented_token": token}
    copy_database(site.data / FILE, target / FILE)
    (target / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")


if __name__ == "__main__":
    if (release := RELEASES / version("appliance")).exists():
        raise SystemExit(f"{release} is frozen already. Raise the version and install again.")
    with tempfile.TemporaryDirectory() as scratch:
        freeze(Path(scratch), release)
