"""What a file in `config/flows` may say."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from appliance.settings.section import Section

Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Text = Annotated[str, Field(min_length=1)]
ValueType = Literal[
    "choice", "yes_no", "text", "amount", "date", "curp", "rfc", "clabe", "card", "ine", "phone",
    "email", "postal_code",
]  # fmt: skip
ScanField = Literal["name", "curp", "ine", "birth_date", "address", "postal_code"]
YES, NO = "si", "no"

_KEYS_OF_ONE_TYPE = {
    "options": "choice",
    "minimum": "amount",
    "maximum": "amount",
    "when": "date",
    "within_days": "date",
    "business_day": "date",
    "min_length": "text",
    "max_length": "text",
}
_SCANNED_AS = {"name": "text", "address": "text", "birth_date": "date"}


class Option(Section):
    value: Name
    label: Text
    words: tuple[Text, ...] = ()


class Collect(Section):
    do: Literal["collect"]
    id: Name
    next: Name | None = None
    type: ValueType
    label: Text
    ask: Text
    names: tuple[Text, ...] = ()
    """Further ways to name the value when correcting it."""
    optional: bool = False
    prefill: bool = True
    scan: ScanField | None = None
    options: tuple[Option, ...] = ()
    minimum: Decimal = Field(Decimal("0.01"), ge=0)
    maximum: Decimal = Decimal("999999999.99")
    when: Literal["past", "future", "any"] = "any"
    within_days: int | None = Field(None, ge=0)
    business_day: bool = False
    min_length: int = Field(3, ge=1)
    max_length: int = Field(500, ge=1)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        for key, kind in _KEYS_OF_ONE_TYPE.items():
            if key in self.model_fields_set and self.type != kind:
                raise ValueError(f"'{key}' is only for the type '{kind}'")
        if self.type == "choice" and len(self.options) < 2:
            raise ValueError("a choice needs two options or more")
        if any(
            len({getattr(o, key) for o in self.options}) < len(self.options)
            for key in ("value", "label")
        ):
            raise ValueError("two options have the same value or label")
        if self.minimum > self.maximum or self.min_length > self.max_length:
            raise ValueError("the minimum is above the maximum")
        if self.scan and self.type != (kind := _SCANNED_AS.get(self.scan, self.scan)):
            raise ValueError(f"scan = '{self.scan}' needs the type '{kind}'")
        return self

    @property
    def choices(self) -> tuple[str, ...]:
        """Every value that it can take, for the types that have few."""
        return (YES, NO) if self.type == "yes_no" else tuple(o.value for o in self.options)


class Case(Section):
    field: Name
    goto: Name
    one_of: tuple[str, ...] | None = None
    above: Decimal | None = None
    older_than_days: int | None = None

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        if [self.one_of, self.above, self.older_than_days].count(None) != 2:
            raise ValueError("a case needs exactly one of one_of, above and older_than_days")
        return self

    def holds(self, value: str, today: date) -> bool:
        if value and self.above is not None:
            return Decimal(value) > self.above
        if value and self.older_than_days is not None:
            return (today - date.fromisoformat(value)).days > self.older_than_days
        return value in (self.one_of or ())


class Branch(Section):
    do: Literal["branch"]
    id: Name
    next: Name | None = None
    """Where to go when no case holds."""
    cases: tuple[Case, ...] = Field(min_length=1)


class Lookup(Section):
    do: Literal["lookup"]
    id: Name
    next: Name | None = None
    label: Text
    key: Name | None = None
    table: dict[str, str | int] | None = None
    column: str | None = None
    """Of the domain's row in the process table."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.key is None) != (self.table is None) or (self.key is None) == (not self.column):
            raise ValueError("a lookup needs either key and table, or column")
        return self


class Confirm(Section):
    do: Literal["confirm"]
    id: Name
    say: str = ""


class Submit(Section):
    do: Literal["submit"]
    id: Name
    say: str = ""
    business_days: Annotated[int, Field(ge=0, le=1000)] | Name | None = None
    """A number, or the lookup that gives it."""
    connector: str | None = None


class Stop(Section):
    do: Literal["stop"]
    id: Name
    say: Text


Step = Collect | Branch | Lookup | Confirm | Submit | Stop


class Heading(Section):
    name: Text
    domain: Text
    folio_prefix: str = Field("FOL", pattern="^[A-Z]{3}$")
    triggers: tuple[Text, ...] = ()
    readers: tuple[str, ...] = ()
    """Groups that may read its cases, besides whoever submitted each."""


class Flow(Heading):
    id: str
    steps: tuple[Step, ...]

    @property
    def fields(self) -> dict[str, Collect]:
        return {step.id: step for step in self.steps if isinstance(step, Collect)}

    def position(self, step_id: str) -> int:
        return [step.id for step in self.steps].index(step_id)
