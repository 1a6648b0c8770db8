"""Settings that describe the institution."""

from zoneinfo import ZoneInfo

from appliance.settings.section import Section


class BankSettings(Section):
    """The `[bank]` table."""

    name: str = "Asistente de sucursal"
    timezone: ZoneInfo = ZoneInfo("America/Mexico_City")
