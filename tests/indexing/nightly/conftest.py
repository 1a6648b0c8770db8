"""A small site that a test edits, indexes and reads back."""

import os
import shutil
import subprocess
import sys
from datetime import timedelta

import pytest
from click.testing import CliRunner

from appliance.cli.main import main
from appliance.indexing.run import index
from appliance.knowledge.shelf import Shelf
from appliance.knowledge.view import View
from appliance.settings.site import load_site
from appliance.turn.assistant import Assistant

SUBJECTS = {
    "cheques": "El cheque certificado se entrega en un plazo de {} días hábiles.\n\n"
    "La chequera se solicita en la ventanilla de la sucursal con una identificación.",
    "tarjetas": "La tarjeta robada se repone en un plazo de {} días naturales.\n\n"
    "El plástico nuevo llega por mensajería al domicilio del titular.",
    "boveda": "La bóveda se abre durante {} minutos con dos custodios presentes.\n\n"
    "El arqueo de efectivo se firma al cierre de cada jornada.",
}
TABLE = (
    "proceso_id,nombre_proceso,area_responsable,tiempo_promedio_resolucion\n"
    "fianzas,Emisión de fianzas,Mesa de Garantías,{} días hábiles\n"
)


class Bank:
    def __init__(self, root, models):
        self.root, self.models = root, models
        self.corpus, self.data = root / "corpus", root / "data"
        root.mkdir(exist_ok=True)

    @property
    def site(self):
        return load_site(self.root)

    def day(self, ahead=0):
        return self.site.today() + timedelta(days=ahead)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def policy(self, subject, figure, *fields, path=None):
        text = "\n\n".join([f"# Política de {subject}", *fields, "## Plazos", SUBJECTS[subject]])
        return self.write(f"corpus/{path or subject + '.md'}", text.format(figure))

    def table(self, figure):
        return self.write("corpus/procesos.csv", TABLE.format(figure))

    def index(self, **options):
        return index(self.site, self.models, **options)

    def shelf(self):
        return Shelf(self.data, self.models.checksums["embedder"])

    def view(self, ahead=0, shelf=None):
        shelf = shelf or self.shelf()
        return View(shelf.current(), self.day(ahead), shelf.withdrawn())

    def paths(self, ahead=0, shelf=None):
        return sorted(source.path for source in self.view(ahead, shelf).sources.values())

    def text(self, ahead=0, shelf=None):
        """Everything that could be quoted on a day."""
        view = self.view(ahead, shelf)
        return " ".join(p.sentence.text for key in view.sources for p in view.passages(key))

    def assistant(self):
        return Assistant(self.site, self.models)

    def cli(self, *arguments):
        return CliRunner().invoke(main, ["--site", str(self.root), *arguments])

    def process(self, prelude, *arguments, **options):
        """The real command in a process of its own, after some lines of Python."""
        code = f"{prelude}\nfrom appliance.cli.main import main\nmain()"
        command = [sys.executable, "-c", code, "--site", str(self.root), *arguments]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        options = options or {"capture_output": True, "text": True}
        return subprocess.run(command, env=environment, check=False, **options)


@pytest.fixture(autouse=True)
def no_wait_for_copies(monkeypatch):
    monkeypatch.setenv("APPLIANCE_INDEXING_SETTLE_SECONDS", "0")


@pytest.fixture
def empty_bank(tmp_path, models):
    return Bank(tmp_path / "bank", models)


@pytest.fixture(scope="session")
def first_night(tmp_path_factory, models):
    bank = Bank(tmp_path_factory.mktemp("first_night"), models)
    bank.policy("cheques", 10, "Versión: 1")
    bank.policy("tarjetas", 20)
    bank.policy("boveda", 30)
    bank.table(40)
    bank.index()
    return bank.root


@pytest.fixture
def bank(first_night, tmp_path, models):
    """Three policies and a table, indexed once."""
    return Bank(shutil.copytree(first_night, tmp_path / "bank"), models)
