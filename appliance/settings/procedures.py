"""Settings of procedures, hand-off and rollout."""

from appliance.settings.section import Section


class ProceduresSettings(Section):
    """The `[procedures]` table."""


class HandoffSettings(Section):
    """The `[handoff]` table."""


class RolloutSettings(Section):
    """The `[rollout]` table."""
