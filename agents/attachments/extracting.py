"""Turns an upload into an image or into masked text. Its bytes say what it is, whatever its name or type claim."""

import base64
import json
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass
from typing import Any

from agents.attachments import decoding
from audit.redaction import Redactor
from changes import text
from tenants.outages import release_connection
from tenants.problems import Invalid, TooMany

SECONDS_FOR_A_PLACE, SECONDS_TO_DECODE = 30, 90
_IMAGE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)
_TO_FIND_LIBRARIES = ("HOME", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH")
_places = threading.BoundedSemaphore(2)  # each decoder may take all of its memory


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
    found = _decode("image", name, data)
    return Drawn(base64.b64decode(found.pop("data")), **found)


def extract(name: str, data: bytes, redactor: Redactor) -> Extracted:
    if data.lstrip().startswith(b"%PDF-"):
        return _extract_pdf(name, data, redactor)
    if is_image(data) or (readable := text.readable(data)) is None:
        raise Invalid("file_unsupported", f"{name} is not of a kind that is taken here. Send it as text or as a PDF.")
    if not readable.strip():
        raise Invalid("file_empty", f"{name} is empty.")
    warning = "" if text.is_utf8(readable) else f"{name} is not UTF-8, so some of its characters are lost."
    return Extracted([redactor.for_model(text.show(readable))], warning=warning)


def _extract_pdf(name: str, data: bytes, redactor: Redactor) -> Extracted:
    found = _decode("pdf", name, data)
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


def _decode(kind: str, name: str, data: bytes) -> dict[str, Any]:
    release_connection()
    if not _places.acquire(timeout=SECONDS_FOR_A_PLACE):
        raise TooMany("decoders_busy", "The server is busy reading other files. Try again.", retry_after=10)
    try:
        command = [sys.executable, "-P", decoding.__file__, kind]
        done = subprocess.run(
            command,
            input=data,
            env={name: os.environ[name] for name in _TO_FIND_LIBRARIES if name in os.environ},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=SECONDS_TO_DECODE,
            check=True,
        )
    except subprocess.SubprocessError:
        detail = f"{name} takes too much time or memory to read. Export it again, or send a part of it."
        raise Invalid("file_too_complex", detail) from None
    finally:
        _places.release()
    found: dict[str, Any] = json.loads(done.stdout)
    if refusal := found.get("refusal"):
        raise Invalid(refusal[0], f"{name} {refusal[1]}.")
    return found
