from datetime import date

import pytest

from appliance.errors import ApplianceError
from appliance.indexing.reading.files import with_sidecar
from appliance.knowledge.documents import Edition

MARCH, JUNE = date(2027, 3, 1), date(2027, 6, 30)


def policy(header):
    return f"# Política de caja\n\n{header}\n\n## Objetivo\n\nRegula toda la operación de caja."


@pytest.mark.parametrize(
    ("header", "edition"),
    [
        ("**Versión:** v2.10\n**Clave:** POL-7", Edition(version="2.10", code="POL-7")),
        ("Versión 3", Edition(version="3")),
        ("Área: Caja | Vigencia: 1o. de marzo de 2027", Edition(effective=MARCH)),
        (
            "- Entrada en vigor: 2027-03-01\n- Vigente hasta: 30/06/2027",
            Edition(effective=MARCH, expires=JUNE),
        ),
        ("Vigencia: del 1 de marzo al 30 de junio de 2027", Edition(effective=MARCH, expires=JUNE)),
        ("Vigencia: 01/03/2027 - 30/06/2027", Edition(effective=MARCH, expires=JUNE)),
        ("Vigencia: hasta junio de 2027", Edition(expires=JUNE)),
        ("Vigencia: indefinida\n\nPróxima revisión: 30 de junio de 2027", Edition()),
        ("Fecha de emisión: 1-mar-2027", Edition(issued=MARCH)),
        ("Sustituye a: POL-3 y POL-4", Edition(replaces=("POL-3", "POL-4"))),
        ("Sustituye a: Ninguno", Edition()),
        (
            "| Campo | Valor |\n|-|-|\n| Versión | 2 |\n| Vigencia | marzo de 2027 |",
            Edition("2", effective=MARCH),
        ),
        ("| Código | Versión |\n|-|-|\n| POL-7 | 2 |", Edition("2", code="POL-7")),
        ("| Versión | Fecha |\n|-|-|\n| 1 | 2020-01-01 |\n| 2 | 2027-03-01 |", Edition()),
    ],
)
def test_header_fields_give_the_edition(read, header, edition):
    document = read(policy(header))

    assert (document.edition, document.warnings) == (edition, ())


def test_front_matter_gives_the_edition(read):
    assert read(f"---\nversion: 2\nvigencia: 2027-03-01\n---\n{policy('')}").edition == Edition(
        "2", effective=MARCH
    )


@pytest.mark.parametrize(
    "source",
    [
        policy("") + "\n\n## Promoción\n\nVigencia: hasta el 30 de junio de 2020",
        "# Política de caja\n\n## Promoción de verano\n\nVigencia: hasta el 30 de junio de 2020",
        "# Política de caja\n\nLa oferta es para las cuentas nuevas.\n\nVence: 30/06/2020",
    ],
)
def test_a_date_in_the_body_is_not_the_edition(read, source):
    assert read(source).edition == Edition()


@pytest.mark.parametrize(
    ("header", "effective", "warning"),
    [
        ("Vigencia: 01/03/2027", MARCH, "ambiguous, and was read day first: 1 de marzo de 2027"),
        ("Vigencia: 03/25/2027", None, "not one clear date"),
        ("Vigencia: 31 de febrero de 2027", None, "not one clear date"),
        (
            "Vigencia: 2027-03-01\n\nEntrada en vigor: 2027-04-01",
            None,
            "both 2027-03-01 and 2027-04-01",
        ),
        ("Vigencia: 2027-03-01\n\nVence: 2026-01-01", None, "before it starts"),
    ],
)
def test_an_unclear_date_is_reported(read, header, effective, warning):
    document = read(policy(header))

    assert document.edition.effective == effective
    assert warning in document.warnings[0]


def test_a_sidecar_overrides_the_header_and_settles_its_warning(read, tmp_path):
    document = read(policy("Versión: 1\n\nClave: POL-7\n\nVigencia: 03/01/2027"))
    (tmp_path / "politica.md.toml").write_text(
        'version = 2.10\neffective = 2027-03-01\nreplaces = "POL-1"'
    )

    result = with_sidecar(document, tmp_path / "politica.md")

    assert result.edition == Edition("2.10", effective=MARCH, code="POL-7", replaces=("POL-1",))
    assert (len(document.warnings), result.warnings) == (1, ())


@pytest.mark.parametrize(
    ("sidecar", "cause"),
    [
        ("efective = 2027-03-01", "key `efective`"),
        ("effective = 01/03/2027", "not valid TOML"),
        ('effective = "01/03/2027"', "not one clear date"),
        ("effective = 2027-03-01\nexpires = 2026-03-01", "before it takes effect"),
    ],
)
def test_a_faulty_sidecar_is_refused(read, tmp_path, sidecar, cause):
    document = read(policy(""))
    (tmp_path / "politica.md.toml").write_text(sidecar)

    with pytest.raises(ApplianceError, match=f"politica.md.toml.*{cause}"):
        with_sidecar(document, tmp_path / "politica.md")
