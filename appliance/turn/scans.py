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
_LONG_SIDE = 2000
# Each reading takes a core for a second or so, and the other counters need them too.
_READERS = threading.BoundedSemaphore(2)


def read_scan(
    assistant: Assistant, principal: Principal, state: State, standing: Standing, image: bytes
) -> dict[str, str]:
    scene, run = set_scene(assistant, principal, assistant.site.today(), standing), state.run
    flow = next((flow for flow in scene.startable() if run and flow.id == run.flow), None)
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
        upright = ImageOps.exif_transpose(image).convert("L")
        page = ImageOps.autocontrast(ImageOps.contain(upright, (_LONG_SIDE, _LONG_SIDE)))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise ApplianceError("That is no JPEG, PNG, TIFF or WebP image. Send one.") from None
    # A card is often photographed on its side.
    for angle in (0, 90, 270, 180):
        if fields := read_identity(recognise_text(page.rotate(angle, expand=True))):
            return fields
    return {}
