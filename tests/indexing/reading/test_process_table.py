import openpyxl
import pytest

from appliance.errors import ApplianceError
from appliance.indexing.reading.process_table import read_process_table

FACTS = {"area_responsable": "Atención, zona norte", "horario_atencion": "9 a 16"}
TYPED = [
    "ID del proceso",
    "Nombre del Proceso",
    "Área Responsable",
    "Horario de atención",
    "Documentos",
]
VALUES = ["A1", "Quejas", "Atención, zona norte", "9 a 16", "quejas*"]


def table_from(tmp_path, content):
    path = tmp_path / "procesos.csv"
    path.write_bytes(content.encode("cp1252"))
    return read_process_table(path)


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (
            "proceso_id,nombre_proceso,area_responsable,horario_atencion,documentos\n"
            'A1,Quejas,"Atención, zona norte",9 a 16,quejas*',
            2,
        ),
        (f"Procesos, 2027\r\n\r\n{';'.join(TYPED)}\r\n;;;;\r\n{';'.join(VALUES)};\r\n", 5),
        ("sep=\t\n" + "\t".join(TYPED) + "\n" + "\t".join(VALUES) + "\nFuente: Calidad", 2),
    ],
)
def test_the_table_reads_the_same_however_it_was_typed(tmp_path, content, row):
    (process,) = table_from(tmp_path, content).processes

    assert (process.id, process.name, process.documents) == ("A1", "Quejas", "quejas*")
    assert (process.facts, process.row) == (FACTS, row)


def test_a_workbook_may_have_a_cover_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Instrucciones"])
    sheet = book.create_sheet("Procesos")
    for row in (["Procesos 2027"], [], TYPED, [7, *VALUES[1:]]):
        sheet.append(row)
    book.save(tmp_path / "procesos.XLSX")

    table = read_process_table(tmp_path / "procesos.XLSX")

    assert [(p.id, p.facts, p.row) for p in table.processes] == [("7", FACTS, 4)]
    assert list(table.labels.values()) == ["Área Responsable", "Horario de atención"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2", "No row has the headers"),
        ("id,nombre\nA,Uno\na,Dos", "Rows 2 and 3 have the same proceso_id"),
        ("id,nombre,area\nA,,Caja", "Row 2 has no nombre_proceso"),
        ("id,nombre,canal\nA,Uno,Sucursal, app", 'Row 2 has "app" in column 4'),
        ("id,nombre,Horario,horario\nA,Uno,1,2", "Row 1 has the column horario twice"),
        ('id,nombre\nA,"Uno\nB,Dos', "Row 2 is not valid CSV"),
    ],
)
def test_what_is_ambiguous_is_named_by_file_row_and_cause(tmp_path, content, cause):
    with pytest.raises(ApplianceError, match=f"procesos.csv: {cause}"):
        table_from(tmp_path, content)
