"""A report as one HTML page that needs no other file."""

import json
import math
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from appliance.evaluation.report import Report, failure

_TEMPLATE = Path(__file__).with_name("report.html")


def as_html(report: Report, title: str) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["percent"] = "{:.1%}".format
    environment.filters["indented"] = lambda value: json.dumps(value, ensure_ascii=False, indent=1)
    most_false = max(at.false_answers.value for at in report.curve.values())
    return environment.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        title=title,
        report=report,
        # The axis ends at the next tenth, so that a good curve is not a line along the edge.
        reach=max(1, math.ceil(10 * most_false)) / 10,
        failures=[failure(result) for result in report.failures],
    )
