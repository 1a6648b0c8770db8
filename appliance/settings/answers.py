"""Settings of routing and answering."""

from typing import Literal

from pydantic import Field

from appliance.settings.section import Section

FLOOR = 0.70


class RoutingSettings(Section):
    """The `[routing]` table."""

    model: Literal["unsure", "always"] = "unsure"


class AnswersSettings(Section):
    """The `[answers]` table."""

    floor: float = Field(FLOOR, ge=FLOOR, le=1)
