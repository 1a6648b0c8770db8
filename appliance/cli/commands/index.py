"""`appliance index`."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from appliance.cli.commands.withdraw import audit
from appliance.cli.main import current_site
from appliance.errors import ApplianceError

if TYPE_CHECKING:
    from appliance.knowledge.report import Report


@click.command("index")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
@click.option("--rollback", is_flag=True, help="Return to the previous snapshot.")
@click.option(
    "--allow-deletions", is_flag=True, help="Publish even if most of the files have gone."
)
def command(as_json: bool, rollback: bool, allow_deletions: bool) -> None:
    """Bring the snapshot up to date with the corpus.

    Exits 0 when every file was read, 1 when nothing was published, and 3 when files were skipped.
    """
    try:
        if rollback:
            _roll_back(as_json)
            return
        report = _index(allow_deletions)
    except ApplianceError as error:
        if as_json:
            click.echo(json.dumps({"outcome": "failed", "cause": str(error)}, ensure_ascii=False))
        raise
    from appliance.indexing.summary import summary_lines

    click.echo(report.model_dump_json() if as_json else "\n".join(summary_lines(report)))
    raise SystemExit(3 if report.skipped else 0)


def _index(allow_deletions: bool) -> "Report":
    from appliance.indexing.run import index
    from appliance.inference.installed import Models

    site = current_site()
    with closing(Models(site)) as models, progress_bar() as progress:
        return index(
            site,
            models,
            allow_deletions=allow_deletions,
            settle_seconds=site.settings.indexing.settle_seconds,
            progress=progress,
        )


def _roll_back(as_json: bool) -> None:
    from appliance.indexing.rollback import roll_back
    from appliance.inference.installed import Models

    site = current_site()
    name = roll_back(site.data, Models(site).checksums["embedder"]).name
    text = f"Serving {name} again. Correct the corpus: the next run publishes whatever it holds."
    click.echo(json.dumps({"outcome": "rolled_back", "snapshot": name}) if as_json else text)
    audit("index.rollback", name)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float, int], None]]:
    """Drawn on standard error, and only if that is a terminal."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    with tqdm(desc="Listing", total=1, disable=None, leave=False, bar_format=layout) as bar:

        def show(stage: str, done: float, total: int) -> None:
            if not bar.disable:
                if bar.desc != (label := f"{stage} {total} files"):
                    bar.set_description_str(label, refresh=False)
                    bar.reset(total)
                bar.update(done - bar.n)

        yield show
