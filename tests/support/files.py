"""Small images and PDFs, and uploading them."""

import io

from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def image(size=(40, 30), format="PNG", mode="RGB", color="red", **options):
    Image.new(mode, size, color).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def _names(**fields):
    return DictionaryObject({NameObject(f"/{key}"): NameObject(f"/{value}") for key, value in fields.items()})


def pdf(*pages, password=None):
    """A page is its text, or the bytes of its content stream."""
    writer = PdfWriter()
    for content in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        fonts = DictionaryObject({NameObject("/F"): _names(Type="Font", Subtype="Type1", BaseFont="Helvetica")})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        stream.set_data(content if isinstance(content, bytes) else f"BT /F 12 Tf 50 700 Td ({content}) Tj ET".encode())
        page.replace_contents(stream.flate_encode())
    if password is not None:
        writer.encrypt(password, "the owner's", algorithm="AES-128")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def upload(client, path, name, data, expect=201, method="POST"):
    response = client.send(method, path, content=data, params={"name": name})
    assert response.status_code == expect, response.text
    return response.json()
