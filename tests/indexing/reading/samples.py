"""Small PDF and Word files, and ways to look at what was read."""

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

W = nsdecls("w")


def add_xml(document, xml):
    document.element.body.insert(-1, parse_xml(xml.replace(">", f" {W}>", 1)))


def texts(document):
    return [sentence.text for sentence in document.sentences]


def find(document, opening):
    (found,) = (sentence for sentence in document.sentences if sentence.text.startswith(opening))
    return found


def lead_in(document, sentence):
    return None if sentence.lead_in is None else document.sentences[sentence.lead_in].text


def group_of(document, sentence):
    assert sentence.group is not None
    return [other.text for other in document.sentences if other.group == sentence.group]


def write(x, y, *lines, size=10, bold=False, turn="1 0 0 1"):
    """Lines of Helvetica, the first `y` points from the top of a letter page."""
    return "".join(
        f"BT /{'B' if bold else 'R'} {size} Tf {turn} {x} {792 - y - 1.2 * size * place} Tm "
        f"<{line.encode('cp1252').hex()}> Tj ET\n"
        for place, line in enumerate(lines)
    )


def box(x, y, width, height, *lines, bold=False):
    """A ruled cell."""
    frame = f"0.6 w {x} {792 - y - height} {width} {height} re S\n"
    return frame + write(x + 5, y + 14, *lines, bold=bold)


def row(y, *cells, x=72, width=150, bold=False):
    return "".join(
        box(x + place * width, y, width, 22, cell, bold=bold)
        for place, cell in enumerate(cells)
        if cell is not None
    )


def pdf(*pages, trailer=""):
    font = "<</Type/Font/Subtype/Type1/BaseFont/{}/Encoding/WinAnsiEncoding>>"
    fonts = f"/R {font.format('Helvetica')}/B {font.format('Helvetica-Bold')}"
    kids = " ".join(f"{3 + 2 * place} 0 R" for place in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]"
            f"/Resources<</Font<<{fonts}>>>>/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
        ]
    body, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    count = len(objects) + 1
    return (
        f"{body}xref\n0 {count}\n{index}trailer\n<</Size {count}/Root 1 0 R{trailer}>>\n"
        f"startxref\n{len(body)}\n%%EOF"
    ).encode()
