"""The files in `config/domains`, one for each subject that the assistant covers."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from appliance.settings.section import Section, read_toml, validated

DomainAction = Literal["answer", "start", "handoff"]
_ACTIONS: dict[str, tuple[DomainAction, ...]] = {
    "informative": ("answer", "handoff"),
    "hybrid": ("answer", "start", "handoff"),
    "deterministic": ("start", "handoff"),
}


class DomainSettings(Section):
    name: str | None = None
    description: str = ""
    examples: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    threshold: float = Field(0.7, ge=0, le=1)
    start_threshold: float | None = Field(None, ge=0, le=1)
    kind: Literal["informative", "hybrid", "deterministic"] = "hybrid"
    actions: tuple[DomainAction, ...] | None = Field(None, min_length=1)
    instructions: str = Field("", max_length=1000)
    """For the language model, when it has qualified to word this domain's answers."""
    queue: str | None = Field(None, min_length=1)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.to_start < self.threshold:
            raise ValueError("start_threshold is below threshold")
        if barred := set(self.allowed) - set(_ACTIONS[self.kind]):
            raise ValueError(
                f"a domain of kind '{self.kind}' cannot have the action '{min(barred)}'"
            )
        return self

    @property
    def allowed(self) -> tuple[DomainAction, ...]:
        return self.actions or _ACTIONS[self.kind]

    @property
    def to_start(self) -> float:
        """Unless it is set, halfway from `threshold` to certainty."""
        return (1 + self.threshold) / 2 if self.start_threshold is None else self.start_threshold


def load_domains(config: Path) -> dict[str, DomainSettings]:
    return {
        path.stem: validated(DomainSettings, read_toml(path), path)
        for path in sorted((config / "domains").glob("[!.]*.toml"))
    }
