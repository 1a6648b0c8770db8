from appliance.spanish.dates import write_date

QUESTION = "¿En cuántos días se entrega el cheque certificado?"


def starts(bank, ahead):
    return f"Fecha de vigencia: {write_date(bank.day(ahead))}"


def test_next_month_s_version_takes_over_on_its_date_with_no_new_index(bank, talk):
    current = (bank.corpus / "cheques.md").read_bytes()
    bank.policy("cheques", 15, "Versión: 2", starts(bank, 30))
    assert f"cheques.md takes effect on {bank.day(30)}" in bank.cli("index").stdout
    (bank.corpus / "cheques.md").rename(bank.corpus / "chequeras.md")
    (bank.data / "snapshots/current").unlink()
    report = bank.index()
    assert [(d.version, d.status, d.held) for d in report.documents if "cheq" in d.path] == [
        ("1", "in_force", "until_successor"),
        ("2", "future", None),
    ]
    for ahead, quoted, silent in ((0, 10, 15), (29, 10, 15), (30, 15, 10)):
        assert f"{quoted} días" in bank.text(ahead)
        assert f"{silent} días" not in bank.text(ahead)
    response = talk(bank.assistant(), QUESTION).reply.response
    assert "versión 1" in response
    assert "10 días" in response
    view = bank.view()
    (source,) = (s for s in view.sources.values() if s.version == "1")
    assert view.snapshot.original(source).read_bytes() == current


def test_a_postponed_version_never_starts_on_its_old_date(bank, monkeypatch):
    for figure, version, ahead in ((15, 2, 30), (16, 2, 60), (17, 3, 90)):
        bank.policy("cheques", figure, f"Versión: {version}", starts(bank, ahead))
        bank.index()
    for ahead, figure in ((45, 10), (60, 16), (90, 17)):
        assert [n for n in (10, 15, 16, 17) if f"{n} días" in bank.text(ahead)] == [figure]
    later = bank.day(70)
    monkeypatch.setattr(type(bank.site), "today", lambda _: later)
    assert [d.version for d in bank.index().documents if d.path == "cheques.md"] == ["2", "3"]


def test_a_sidecar_overrides_the_header_with_no_new_reading(bank, talk):
    bank.write("corpus/cheques.md.toml", 'version = "1.1"\neffective = 2020-03-01')
    bank.write("corpus/tarjetas.md.toml", f"expires = {bank.day(-1)}")
    bank.write("corpus/boveda.md.toml", f"issued = {bank.day(1)}")
    report = bank.index()
    assert (report.parsed, report.embedded) == (0, 0)
    assert [d.status for d in report.documents] == ["future", "in_force", "expired"]
    assert bank.paths() == ["cheques.md"]
    assert bank.paths(-1) == ["cheques.md", "tarjetas.md"]
    assert "versión 1.1, 01/03/2020" in talk(bank.assistant(), QUESTION).reply.response


def test_an_ambiguous_date_is_reported_every_night_until_it_is_settled(bank):
    bank.policy("cheques", 10, "Fecha de vigencia: 03/04/2020")
    for _ in range(2):
        (warning,) = bank.index().warnings
        assert warning.path == "cheques.md"
        assert "ambiguous" in warning.text
    bank.write("corpus/cheques.md.toml", "effective = 2020-04-03")
    assert not bank.index().warnings


def test_withdrawing_the_later_version_does_not_bring_back_the_earlier(bank):
    bank.policy("cheques", 15, "Versión: 2", path="cheques_v2.md")
    assert "cheques.md is replaced by cheques_v2.md" in bank.cli("index").stdout
    assert bank.paths() == ["boveda.md", "cheques_v2.md", "tarjetas.md"]
    bank.cli("withdraw", "cheques_v2.md")
    bank.index()
    assert bank.paths() == ["boveda.md", "tarjetas.md"]


def test_versions_that_cannot_be_ordered_are_both_quoted_and_labelled(bank, talk):
    bank.policy("cheques", 15, path="cheques_nuevo.md")
    assert "both are quoted" in bank.index().warnings[0].text
    response = talk(bank.assistant(), QUESTION).reply.response
    for expected in ("10 días", "15 días", "«cheques.md»", "«cheques_nuevo.md»"):
        assert expected in response


def test_a_replaced_document_stays_so_while_its_successor_s_file_exists(bank):
    bank.policy("cheques", 10, "Versión: 2", "Sustituye a: Política de bóveda")
    bank.index()
    bank.policy("cheques", 15, "Versión: 3")
    for _ in range(2):
        bank.index()
        assert bank.paths() == ["cheques.md", "tarjetas.md"]
    (bank.corpus / "cheques.md").unlink()
    (warning,) = bank.index().warnings
    assert warning.path == "boveda.md"
    assert "quoted again" in warning.text
