"""Takes docs/images/chat.png from the sample site: `python -m scripts.screenshot`."""

import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from appliance.access.accounts import add_account
from appliance.access.principal import COMMAND_LINE
from appliance.inference.installed import Models
from appliance.settings.bank import BankSettings
from appliance.settings.site import load_site
from benchmarks.procedures import ROOT, indexed_copy
from tests.system.browsing import Person, chromium
from tests.web.fixtures import PASSWORD, Running

QUESTIONS = (
    "¿Cuánto tarda una aclaración y qué área es responsable?",
    "¿De cuántos días dispone el cliente para presentar su aclaración?",
)

with ExitStack() as stack:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    models = stack.enter_context(closing(Models(load_site(ROOT))))
    site = indexed_copy(ROOT, folder, models).site
    named = site.settings.model_copy(update={"bank": BankSettings(name="Banco Ejemplo")})
    running = Running(replace(site, settings=named), models, stack)
    with running.records.writing() as db:
        add_account(db, COMMAND_LINE, "caja1", PASSWORD, display_name="Caja 1")
    teller = Person(stack.enter_context(chromium()), running.url).sign_in("caja1")
    for question in QUESTIONS:
        if teller.ask(question).get_attribute("data-outcome") != "answer":
            raise SystemExit(f"«{question}» got no answer. Choose another question.")
    teller.reply.get_by_role("link").first.click()
    teller.page.locator(".panel mark").first.wait_for()
    teller.page.screenshot(path=ROOT / "docs" / "images" / "chat.png")
