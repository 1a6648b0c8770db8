"""`appliance inspect`: shows how a file is read."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from appliance.errors import ApplianceError

if TYPE_CHECKING:
    from appliance.knowledge.documents import Document
    from appliance.knowledge.processes import ProcessTable


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print everything that was read, as JSON.")
def command(file: Path, as_json: bool) -> None:
    """Show how FILE is read: its title, version, headings and sentences.

    A file named procesos.csv or procesos.xlsx is read as the process table.
    """
    import json
    from dataclasses import asdict

    from appliance.indexing.corpus import TABLES
    from appliance.indexing.reading.files import read_document, with_sidecar
    from appliance.indexing.reading.process_table import read_process_table

    result: Document | ProcessTable
    if file.name.lower() in TABLES:
        result = read_process_table(file)
        lines = _table_lines(result)
    else:
        try:
            result = with_sidecar(read_document(file), file)
        except ApplianceError as error:
            raise ApplianceError(f"{file.name}: {error}") from None
        lines = _document_lines(result)
    if as_json:
        click.echo(json.dumps(asdict(result), ensure_ascii=False, indent=2, default=str))
    else:
        click.echo("\n".join(lines))


def _table_lines(table: "ProcessTable") -> Iterator[str]:
    yield f"Processes: {len(table.processes)}"
    for process in table.processes:
        yield f"\n{process.id}: {process.name} (row {process.row})"
        yield from (f"  {key}: {value}" for key, value in process.facts.items())
        if process.documents:
            yield f"  documentos: {process.documents}"


def _document_lines(document: "Document") -> Iterator[str]:
    from dataclasses import asdict

    edition = asdict(document.edition) | {"replaces": "; ".join(document.edition.replaces)}
    facts = {"title": document.title, **edition, "pages": document.pages}
    yield from (f"{name.capitalize()}: {value}" for name, value in facts.items() if value)
    yield f"Sentences: {len(document.sentences)}"
    yield from (f"Warning: {warning}" for warning in document.warnings)
    headings = page = block = None
    for position, sentence in enumerate(document.sentences):
        if sentence.headings != headings:
            yield f"\n# {' › '.join(sentence.headings) or document.title}"
        notes = []
        if sentence.page and sentence.page != page:
            notes.append(f"page {sentence.page}{', OCR' if sentence.ocr else ''}")
        if sentence.kind != "text" and sentence.block != block:
            notes.append(f"{'step' if sentence.step else sentence.kind} of {sentence.group}")
            notes += [f"lead-in {sentence.lead_in}"] * (sentence.lead_in is not None)
            notes += filter(None, [sentence.clause])
        mark = " " if sentence.block == block else "¶"
        yield f"{position:>5} {mark} {sentence.text}" + (f"  [{'; '.join(notes)}]" if notes else "")
        headings, page, block = sentence.headings, sentence.page, sentence.block
