"""Reads an uploaded identity document. The image lives in memory, for this call alone."""

import io
import threading

from appliance.access.principal import Principal
from appliance.errors import ApplianceError, ConflictError
from appliance.flows.identity import read_identity
from appliance.flows.machine import accepts_scan
from appliance.inference.ocr import recognise_text
from appliance.turn.assistant import Assistant
from appliance.turn.pipeline import set_scene
from appliance.turn.state import Standing, State

LARGEST_SCAN = 8_000_000
_MOST_PIXELS = 50_000_000
_LONGEST_STRIP = 20
_LONG_SIDES = (2000, 1400, 2600)
# Each reading takes a core for a second or so, and the other counters need them too.
_READERS = threading.BoundedSemaphore(2)


def read_scan(
    assistant: Assistant, principal: Principal, state: State, standing: Standing, image: bytes
) -> dict[str, str]:
    scene, run = set_scene(assistant, principal, assistant.site.today(), standing), state.run
    flow = scene.flow_of(run)
    if not (run and flow and accepts_scan(flow, run, scene.context)):
        raise ConflictError("No step is waiting for a document. Send it when a step asks for one.")
    with _READERS:
        return _read(image)


def _read(data: bytes) -> dict[str, str]:
    from PIL import Image, ImageOps

    too_large = ApplianceError("The image is over 8 MB or 50 megapixels. Send a smaller one.")
    try:
        image: Image.Image = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "TIFF", "WEBP"))
        if len(data) > LARGEST_SCAN or image.width * image.height > _MOST_PIXELS:
            raise too_large
        page = ImageOps.autocontrast(ImageOps.exif_transpose(image).convert("L"))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise ApplianceError("That is no JPEG, PNG, TIFF or WebP image. Send one.") from None
    if min(page.size) * _LONGEST_STRIP < max(page.size):
        return {}
    # A card is often photographed on its side. A misread CURP fails its check, and OCR errs
    # differently at another size.
    fields: dict[str, str] = {}
    for angle in (0, 90, 270, 180):
        for side in _LONG_SIDES:
            view = ImageOps.contain(page, (side, side)).rotate(angle, expand=True)
            fields = read_identity(recognise_text(view)) | fields
            if not fields or "curp" in fields:
                break
        if fields:
            break
    return fields
