"""Decodes an image or a PDF, given in base64, for `call_apart`. A refusal's words follow the file's name."""

import base64
import io
import logging
import re
import signal
import sys
import time
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tenants.problems import Invalid

MOST_PIXELS = 50_000_000
LONGEST_EDGE = 1568  # vendors scale larger images down, or bill more for them
LARGEST_IMAGE = 900_000  # bytes, so that a request with its most images stays under Anthropic's 32 MB
MOST_PAGES, MOST_CHARACTERS = 2000, 5_000_000
SECONDS_A_PAGE, SECONDS_FOR_PAGES = 4, 20
# Ligatures, and radicals that share a character's glyph. A PDF gives these for the plain text that is searched for.
_GLYPHS = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf]")


@contextmanager
def _decoding() -> Iterator[None]:
    logging.disable()  # these libraries' complaints quote the file, and would reach the server's log
    warnings.simplefilter("ignore")
    try:
        yield
    except (Invalid, MemoryError):
        raise
    except Exception as error:  # they have no narrower class in common
        if type(error).__name__ == "LimitReachedError":
            raise MemoryError from None
        raise Invalid("file_malformed", "is damaged, and cannot be read. Export it again") from None


@_decoding()
def decode_image(file: str) -> dict[str, Any]:
    """Drawn anew, so it has no metadata, and nothing that a vendor's decoder could refuse for the whole session."""
    from PIL import Image, ImageOps  # noqa: PLC0415

    Image.MAX_IMAGE_PIXELS = None  # ours is checked below, before any pixel is read
    source = Image.open(io.BytesIO(base64.b64decode(file)), formats=("PNG", "JPEG", "GIF", "WEBP"))
    if source.width * source.height > MOST_PIXELS:
        size = f"{source.width:,} by {source.height:,} pixels"
        raise Invalid("image_too_large", f"has {size}, and may have {MOST_PIXELS:,} in all. Scale it down")
    image: Image.Image = source.point(lambda value: value / 256) if source.mode == "I;16" else source
    image = image.convert("RGBA" if source.has_transparency_data else "RGB")
    source.close()  # or the largest would not fit in memory
    image.thumbnail((LONGEST_EDGE, LONGEST_EDGE))
    image = ImageOps.exif_transpose(image)
    flat = Image.new("RGB", image.size, "white")  # some servers drop the alpha, which leaves black on black
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    lossless = [("png", 0)] * (source.format in ("PNG", "GIF"))
    for kind, quality in (*lossless, ("jpeg", 88), ("jpeg", 60), ("jpeg", 15)):
        flat.save(encoded := io.BytesIO(), kind, quality=quality)
        if encoded.tell() <= LARGEST_IMAGE:
            break
    drawn = base64.b64encode(encoded.getvalue()).decode()
    return {"data": drawn, "media_type": f"image/{kind}", "width": flat.width, "height": flat.height}


@_decoding()
def decode_pdf(file: str) -> dict[str, Any]:
    """The text of its pages, from the first and as far as the limits go."""
    from pypdf import PdfReader  # noqa: PLC0415

    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, SECONDS_A_PAGE)
    reader = PdfReader(io.BytesIO(base64.b64decode(file)))
    if reader.is_encrypted and not reader.decrypt(""):  # one that only restricts printing opens with no password
        raise Invalid("pdf_encrypted", "needs a password. Save a copy without one")
    pages, room = list[str](), MOST_CHARACTERS
    for page in reader.pages[:MOST_PAGES]:
        signal.setitimer(signal.ITIMER_PROF, SECONDS_A_PAGE)
        text = _GLYPHS.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), page.extract_text())
        if (room := room - len(text)) < 0 or time.process_time() > SECONDS_FOR_PAGES:
            break
        pages.append(text)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return {"pages": pages, "total": len(reader.pages)}


def _give_up(*_: object) -> None:
    sys.exit(1)
