"""What the commands that manage tokens, accounts and the audit chain share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from appliance.cli.main import current_site

if TYPE_CHECKING:
    from sqlalchemy import Connection

role_option = click.option(
    "--role", "roles", multiple=True, help="operator, owner, auditor or admin. May be repeated."
)
group_option = click.option(
    "--group", "groups", multiple=True, help="A group for limited folders. May be repeated."
)


@contextmanager
def transaction() -> Iterator["Connection"]:
    from appliance.records.database import Records

    with closing(Records(current_site().data)) as records, records.writing() as db:
        yield db
