"""Reads a reply as the value that a step waits for, or says what is wrong with it."""

import re
from dataclasses import dataclass
from datetime import date

from appliance.flows.context import Context
from appliance.flows.definition import NO, YES, Collect, Option
from appliance.flows.hearing import expanded, is_only, picked
from appliance.flows.typed_dates import typed_dates
from appliance.flows.wording import long_date, say
from appliance.spanish.amounts import Amount, find_amounts, pesos
from appliance.spanish.identifiers import Kind, compact, find_identifiers, problem_with
from appliance.spanish.text import fold, stem, words
from appliance.spanish.vocabulary import Phrases, Vocabulary


@dataclass(frozen=True, slots=True)
class Rejection:
    reason: str


def read_value(step: Collect, text: str, context: Context) -> str | Rejection:
    """The value as it is stored. A skipped optional one is empty."""
    if step.optional and step.type != "yes_no" and is_only("skip", text, context.vocabulary):
        return ""
    match step.type:
        case "choice":
            return _choice(step, text, context.vocabulary)
        case "yes_no":
            return _yes_no(step, text, context.vocabulary)
        case "text":
            return _text(step, text)
        case "amount":
            return _amount(step, text, context)
        case "date":
            return _date(step, text, context)
        case "postal_code":
            codes = re.findall(r"[0-9]+", text)
            valid = len(codes) == 1 and len(codes[0]) == 5 and not codes[0].startswith("00")
            return codes[0] if valid else _rejected("postal_code")
        case kind:
            return _identifier(kind, text)


def still_valid(step: Collect, value: str, context: Context) -> bool:
    """The day, or the procedure's file, may have changed since the value was read."""
    if not value:
        return step.optional
    return value in step.choices if step.choices else read_value(step, value, context) == value


def options_named(step: Collect, text: str, vocabulary: Vocabulary) -> list[Option]:
    """The options whose label or words the text holds, unless denied or within another's."""
    said = [stem(word) for word in expanded(text, vocabulary)]
    spans = [
        (option, set(span))
        for option in step.options
        for span in Phrases(
            [stem(word) for word in words(phrase)] for phrase in (option.label, *option.words)
        ).spans(said)
        if "no" not in said[max(0, span.start - 3) : span.start]
    ]
    named = [option for option, span in spans if not any(span < other for _, other in spans)]
    return [*dict.fromkeys(named)]


def amounts_apart(text: str, today: date) -> tuple[str, list[Amount]]:
    """The folded text without its dates and identifiers, and the amounts that are left in it."""
    text = fold(text)
    spans = [(found.start, found.end) for found in typed_dates(text, today)]
    for start, end in (*spans, *((found.start, found.end) for found in find_identifiers(text))):
        text = text[:start] + "_" * (end - start) + text[end:]
    return text, find_amounts(text)


def _rejected(key: str, **values: object) -> Rejection:
    return Rejection(say(f"rejected.{key}", **values))


def _choice(step: Collect, text: str, vocabulary: Vocabulary) -> str | Rejection:
    if (index := picked(text, [option.label for option in step.options], vocabulary)) is not None:
        return step.options[index].value
    named = options_named(step, text, vocabulary)
    if not named and "no" not in words(text) and (said := set(vocabulary.stems(text))):
        named = [o for o in step.options if said <= set(vocabulary.stems(o.label))]
    return named[0].value if len(named) == 1 else _rejected("option")


def _yes_no(step: Collect, text: str, vocabulary: Vocabulary) -> str | Rejection:
    if (index := picked(text, step.choices, vocabulary)) is not None:
        return step.choices[index]
    if is_only("yes", text, vocabulary):
        return YES
    if is_only("no", text, vocabulary):
        return NO
    # "Sí, la trae consigo", but not "si la trajera" or "no sé".
    if opening := re.match(r"(si|no)[,.] (?!.*\b(?:pero|no se)\b)", fold(text)):
        return opening[1]
    return "" if step.optional and is_only("skip", text, vocabulary) else _rejected("yes_no")


def _text(step: Collect, text: str) -> str | Rejection:
    if len(text) > step.max_length:
        return _rejected("long", count=len(text), most=step.max_length)
    if len(text) < step.min_length or not words(text):
        return _rejected("short", least=step.min_length)
    return text


def _amount(step: Collect, text: str, context: Context) -> str | Rejection:
    _, found = amounts_apart(text, context.today)
    found = [amount for amount in found if amount.marked] or found
    if len(found) != 1:
        return _rejected("several" if found else "amount")
    value = found[0].value
    if found[0].foreign:
        return _rejected("foreign")
    if value is None:
        return _rejected("unclear_amount")
    if value < step.minimum:
        return _rejected("below", limit=pesos(step.minimum))
    return _rejected("above", limit=pesos(step.maximum)) if value > step.maximum else f"{value:.2f}"


def _date(step: Collect, text: str, context: Context) -> str | Rejection:
    days = {found.day for found in typed_dates(text, context.today, step.when)}
    if len(days) != 1:
        return _rejected("several" if days else "no_date")
    if (day := days.pop()) is None or not 1900 <= day.year <= 2200:
        return _rejected("impossible_date")
    ahead = (day - context.today).days
    if (step.when == "past" and ahead > 0) or (step.when == "future" and ahead < 0):
        return _rejected("future" if ahead > 0 else "past", date=long_date(day))
    if step.within_days is not None and abs(ahead) > step.within_days:
        return _rejected("distant", date=long_date(day), days=step.within_days)
    if step.business_day and not (is_open := context.calendar.is_business_day(day)):
        key = "beyond_calendar" if is_open is None else "closed"
        return _rejected(key, date=long_date(day), year=day.year)
    return day.isoformat()


def _identifier(kind: Kind, text: str) -> str | Rejection:
    values = {found.value for found in find_identifiers(text) if found.kind == kind}
    if len(values) > 1:
        return _rejected("several")
    # Bare digits are judged whole: a valid number with one group too many is a slip.
    bare = not any(char.isalpha() for char in text)
    value = values.pop() if values and not bare else compact(kind, text)
    if problem := problem_with(kind, value):
        described = {part: say(f"{part}.{kind}") for part in ("noun", "length", "format")}
        return _rejected(problem, count=len(value), **described)
    return value
