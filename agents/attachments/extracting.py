"""Turns an upload into an image or into masked text. Its bytes say what it is, whatever its name or type claim."""

import base64
import re
from dataclasses import dataclass
from typing import Any

from agents.tools.apart import call_apart
from audit.redaction import Redactor
from changes import text
from tenants.problems import Invalid

SECONDS_TO_DECODE = 90
_IMAGE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)


@dataclass(frozen=True)
class Drawn:
    data: bytes
    media_type: str
    width: int
    height: int


@dataclass(frozen=True)
class Extracted:
    pages: list[str]  # one, unless it is a PDF
    is_pdf: bool = False
    warning: str = ""  # what of the file is missing from them


def is_image(data: bytes) -> bool:
    return bool(_IMAGE.match(data))


def draw(name: str, data: bytes) -> Drawn:
    found = _decode("decode_image", name, data)
    return Drawn(base64.b64decode(found.pop("data")), **found)


def extract(name: str, data: bytes, redactor: Redactor) -> Extracted:
    if data.lstrip().startswith(b"%PDF-"):
        return _extract_pdf(name, data, redactor)
    if is_image(data) or (readable := text.readable(data)) is None:
        raise Invalid("file_unsupported", f"{name} is not of a kind that is taken here. Send it as text or as a PDF.")
    if not (shown := text.show(readable)).strip():
        raise Invalid("file_empty", f"{name} is empty.")
    warning = "" if text.is_utf8(readable) else f"{name} is not UTF-8, so some of its characters are lost."
    return Extracted([redactor.for_model(shown)], warning=warning)


def _extract_pdf(name: str, data: bytes, redactor: Redactor) -> Extracted:
    found = _decode("decode_pdf", name, data)
    # As one text, since a private key may run over a page's end.
    pages = redactor.for_model("\f".join(page.replace("\f", "\n") for page in found["pages"])).split("\f")
    if (blank := sum(not page.strip() for page in pages)) == len(pages):
        raise Invalid("pdf_without_text", f"{name} has no text, so it may be a scan. Run it through OCR first.")
    read, total, warnings = len(found["pages"]), found["total"], []
    if read < total:
        warnings.append(f"Only the first {read:,} of the {total:,} pages of {name} were read. Split it for the rest.")
    if blank:
        warnings.append(f"{name} has no text on {blank:,} of its pages. Scans and figures are not read.")
    return Extracted(pages, is_pdf=True, warning=" ".join(warnings))


def _decode(function: str, name: str, data: bytes) -> dict[str, Any]:
    arguments = {"file": base64.b64encode(data).decode()}
    try:
        return dict(call_apart(f"agents.attachments.decoding:{function}", arguments, SECONDS_TO_DECODE, lambda: False))
    except Invalid as refusal:
        if refusal.code in ("timeout", "out_of_memory", "reader_failed", "result_too_large"):
            detail = f"{name} takes too much time or memory to read. Export it again, or send a part of it."
            raise Invalid("file_too_complex", detail) from None
        raise Invalid(refusal.code, f"{name} {refusal.detail}.") from None
