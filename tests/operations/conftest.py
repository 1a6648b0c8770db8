from contextlib import closing
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from appliance.cli.main import main
from appliance.records.database import Records
from appliance.turn.assistant import Assistant
from tests.operations.conversations import report_incident


@pytest.fixture
def run():
    def command(root, *arguments):
        arguments = [str(it) for it in ("--site", root, *arguments)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return command


@pytest.fixture
def used(sample_site, models):
    """A site with one case in its records."""
    assistant = Assistant(sample_site, models)
    with closing(Records(sample_site.data)) as records:
        folio = report_incident(assistant, records, "first")
        yield SimpleNamespace(
            site=sample_site,
            root=sample_site.root,
            assistant=assistant,
            records=records,
            folio=folio,
        )
