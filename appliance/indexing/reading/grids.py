"""Finding the titles, header fields and tables on a sheet of cells."""

from collections.abc import Iterator, Sequence

from appliance.indexing.reading.blocks import Block, Row, Table, filled
from appliance.indexing.reading.fields import fact_named, is_header_field


def sheet_blocks(rows: Sequence[Row]) -> Iterator[Block]:
    """A blank row ends a table only if a title or bold headers come next."""
    table: list[Row] = []
    after_blank = False
    widest = max((len(filled(row)) for row in rows), default=0)
    for row in rows:
        cells = filled(row)
        if not cells:
            after_blank = True
            continue
        restarts = len(cells) == 1 or (all(c.bold for c in cells) and len(table) > 1)
        if table and after_blank and restarts:
            yield Table(tuple(table))
            table = []
        after_blank = False
        first = cells[0].text
        field = first.endswith(":") or is_header_field(first)
        if table:
            table.append(row)
        elif len(cells) == 1:
            yield from cells[0].blocks
        elif field or (len(cells) == 2 < widest and fact_named(first)):
            yield Table((tuple(cells),))
        else:
            table.append(row)
    if table:
        yield Table(tuple(table))
