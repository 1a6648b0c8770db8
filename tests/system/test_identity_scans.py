"""Invented specimens, drawn here, go through real OCR."""

import io

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tests.procedures.scripts import Employee

CURP, NAME = "EEMP800101MDFJSR04", "PERSONA DE PRUEBA EJEMPLO MUESTRA"


def drawn(size, colour, texts):
    image = Image.new("RGB", size, colour)
    for x, y, height, text in texts:
        ImageDraw.Draw(image).text((x, y), text, "#222", ImageFont.load_default(height))
    return image


def voter_card():
    name = ["NOMBRE", "EJEMPLO", "MUESTRA", "PERSONA DE PRUEBA"]
    address = ["DOMICILIO", "C FICTICIA 12", "COL INVENTADA 06600", "CUAUHTEMOC, CDMX"]
    keys = ["CLAVE DE ELECTOR EJMSPR80010109M100", f"CURP {CURP}"]
    card = drawn(
        (1300, 820),
        "#e9dfe4",
        [
            (300, 30, 40, "INSTITUTO NACIONAL ELECTORAL"),
            (300, 85, 30, "CREDENCIAL PARA VOTAR - SIN VALIDEZ"),
            (930, 170, 28, "FECHA DE NACIMIENTO"),
            (1060, 220, 28, "01/01/1980"),
            (1100, 270, 28, "SEXO M"),
            *((400, 170 + 50 * n, 32, line) for n, line in enumerate([*name, *address, *keys])),
        ],
    )
    ImageDraw.Draw(card).rectangle((50, 200, 340, 580), "#998")
    return card


def certificate():
    lines = [
        "CONSTANCIA DE LA CLAVE UNICA DE REGISTRO DE POBLACION",
        "Clave:",
        CURP,
        "Nombre",
        NAME,
        "Entidad de registro: DISTRITO FEDERAL",
    ]
    return drawn(
        (1400, 700), "white", [(80, 60 + 90 * n, 38, line) for n, line in enumerate(lines)]
    )


def photographed(image, angle):
    return image.rotate(angle, Image.BICUBIC, expand=True, fillcolor="#ddd").filter(
        ImageFilter.GaussianBlur(0.8)
    )


def jpeg(image):
    data = io.BytesIO()
    image.save(data, "JPEG", quality=70)
    return data.getvalue()


@pytest.fixture
def employee(token_client):
    employee = Employee(token_client())
    assert employee.say("quiero actualizar el RFC")["procedure"]["accepts_scan"]
    return employee


@pytest.mark.parametrize(
    "specimen",
    [
        voter_card,
        certificate,
        lambda: photographed(voter_card(), 1.5),
        lambda: photographed(voter_card(), 90),
    ],
    ids=["card", "certificate", "tilted", "on its side"],
)
def test_a_scan_proposes_fields_that_wait_for_a_yes(running, employee, specimen):
    image = jpeg(specimen())
    proposal = employee.scan(image).json()["procedure"]
    assert proposal["status"] == "proposing"
    assert [entry["value"] for entry in proposal["entries"]] == [CURP, NAME]
    assert employee.say("el nombre es Nombre Corregido", "sí")["procedure"]["field"] == "rfc"
    assert "Nombre: Nombre Corregido" in employee.say("XAXX010101000")["response"]
    kept = b"".join(path.read_bytes() for path in running.site.root.rglob("*") if path.is_file())
    assert image[1000:1064] not in kept and CURP.encode() not in kept and b"MUESTRA" not in kept


def test_a_refused_proposal_or_a_blank_image_leaves_the_step_waiting(employee):
    assert "No pude leer" in employee.scan(jpeg(Image.new("L", (300, 200), 255))).json()["response"]
    employee.scan(jpeg(certificate()))
    assert employee.say("no")["procedure"]["field"] == "curp"
