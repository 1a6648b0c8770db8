"""The process in which files are read: a line of JSON in, and two lines out, for each."""

import os
import resource
import signal
import sys
from pathlib import Path

from appliance.errors import ApplianceError
from appliance.indexing.digests import digest
from appliance.indexing.reading.fields import is_header_field
from appliance.indexing.reading.files import read_document
from appliance.indexing.reading.process_table import read_process_table
from appliance.indexing.readings import SENTENCES, Reading, Request
from appliance.indexing.refusals import count_identifiers, refusal
from appliance.indexing.resemblance import sketch
from appliance.spanish.text import words


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not reach the replies.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for line in sys.stdin.buffer:
        request = Request.model_validate_json(line)
        _, allowed = resource.getrlimit(resource.RLIMIT_AS)
        memory = request.limits.max_memory_mb << 20
        resource.setrlimit(
            resource.RLIMIT_AS, (min(memory, allowed) if allowed > 0 else memory, allowed)
        )
        # Unhandled, the alarm ends this process even inside a library, or as an orphan.
        signal.setitimer(signal.ITIMER_REAL, request.limits.max_seconds)
        reading, sentences = _read(request)
        signal.setitimer(signal.ITIMER_REAL, 0)
        replies.write(b"%b\n%b\n" % (reading.model_dump_json().encode(), sentences))
        replies.flush()


def _read(request: Request) -> tuple[Reading, bytes]:
    file = Path(request.file)
    try:
        if request.as_table:
            return Reading(table=read_process_table(file)), b""
        document = read_document(file)
    except ApplianceError as error:
        return Reading(fault=str(error).removeprefix(f"{file.name}: ")), b""
    texts = [sentence.text for sentence in document.sentences]
    said = [word for text in texts if not is_header_field(text) for word in words(text)]
    sentences = SENTENCES.dump_json(document.sentences)
    reading = Reading(
        title=None if document.title == file.stem else document.title,
        edition=document.edition,
        pages=document.pages,
        warnings=document.warnings,
        sentences=len(texts),
        identifiers=count_identifiers(texts),
        content=digest(sentences),
        wording=digest(said),
        sketch=sketch(said),
    )
    if cause := refusal(reading, request.limits):
        return Reading(fault=cause), b""
    return reading, sentences


if __name__ == "__main__":
    main()
