"""Small PDF and Word files, made on the spot."""

import io
import zipfile

import docx


def pdf(*pages, locked=False, note=""):
    """A page that starts with `BT` is drawn as it is given. `note` is an annotation for every page."""
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {'/AcroForm << /Fields [] >>' * bool(note)} >>",
        "",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for text in pages:
        stream = f"BT /F1 9 Tf 12 TL 20 700 Td {' '.join(f'({line}) Tj T*' for line in text.splitlines())} ET"
        stream = text if text.startswith("BT ") else stream
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
        page = "/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>"
        objects.append(f"<< {page} /Annots [{note}] /Contents {len(objects)} 0 R >>")
    kids = " ".join(f"{5 + 2 * i} 0 R" for i in range(len(pages)))
    objects[1] = f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /O <{'ab' * 32}> /U <{'cd' * 32}> /P -4 >> /ID [<00> <00>]"
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    text = f"%PDF-1.4\n{body}"
    places = "".join(f"{text.index(f'{chr(10)}{n} 0 obj') + 1:010} 00000 n \n" for n in range(1, len(objects) + 1))
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{places}"
    return f"{text}{table}trailer\n<< /Root 1 0 R {lock * locked} >>\nstartxref\n{len(text)}\n%%EOF".encode()


def word(heading, paragraph, rows=()):
    document = docx.Document()
    document.add_heading(heading, 1)
    document.add_paragraph(paragraph)
    table = document.add_table(0, 2)
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    return saved(document)


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()
