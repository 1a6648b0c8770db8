"""Who may open each page of the console. The routes and the menu both follow this."""

from appliance.settings.access import Role

AUDIENCES: dict[str, tuple[Role, ...]] = {
    "queue": ("operator",),
    "sandbox": ("owner", "auditor", "admin"),
    "turns": ("owner", "auditor"),
    "gaps": ("owner",),
    "overview": ("owner", "auditor", "admin"),
}
