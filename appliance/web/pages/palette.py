"""The page's colours, worked out from the bank's own so that text stays readable on any."""

Rgb = tuple[float, ...]

# Against white. It leaves WCAG's 4.5 against the tint and the grey washes too.
_CONTRAST = 5.5


def palette(colour: str) -> dict[str, str]:
    brand = tuple(channel / 255 for channel in bytes.fromhex(colour[1:]))
    accent = brand
    while 1.05 / (_luminance(accent) + 0.05) < _CONTRAST:
        accent = tuple(channel * 0.97 for channel in accent)
    tint = tuple(0.91 + 0.09 * channel for channel in brand)
    return {"brand": colour, "accent": _written(accent), "tint": _written(tint)}


def _luminance(colour: Rgb) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _written(colour: Rgb) -> str:
    return "#" + bytes(round(255 * channel) for channel in colour).hex()
