"""Writing out the numbers of lists that a file numbers automatically."""

_ROMAN = (
    (100, "C"),
    (90, "XC"),
    (50, "L"),
    (40, "XL"),
    (10, "X"),
    (9, "IX"),
    (5, "V"),
    (4, "IV"),
    (1, "I"),
)
_UNITS = (
    "",
    "primero",
    "segundo",
    "tercero",
    "cuarto",
    "quinto",
    "sexto",
    "séptimo",
    "octavo",
    "noveno",
)
_TENS = ("", "décimo", "vigésimo", "trigésimo", "cuadragésimo", "quincuagésimo")


def write_numeral(number: int, numbering: str) -> str:
    """`numbering` is as Word names it: "upperRoman", "lowerLetter", "decimal"..."""
    if numbering.endswith("Roman") and 0 < number < 400:
        text = ""
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            text += letters * times
    elif numbering.endswith("Letter") and 0 < number < 400:
        times, letter = divmod(number - 1, 26)
        text = chr(ord("A") + letter) * (times + 1)
    elif numbering == "ordinalText" and 0 < number < 10 * len(_TENS):
        text = f"{_TENS[number // 10]} {_UNITS[number % 10]}".strip().capitalize()
    else:
        text = f"{number:02}" if numbering == "decimalZero" else str(number)
    return text.lower() if numbering.startswith("lower") else text
