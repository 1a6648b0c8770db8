"""Settings of sign-in and of what is kept."""

from appliance.settings.section import Section


class AccessSettings(Section):
    """The `[access]` table."""


class LdapSettings(Section):
    """The `[ldap]` table."""


class RecordsSettings(Section):
    """The `[records]` table."""
