"""Decodes one image or PDF from stdin, as a process of its own. A hostile file costs no more than its limits."""

import base64
import io
import json
import re
import resource
import signal
import sys
import time
import unicodedata
from typing import Any

MEMORY, CPU_SECONDS = 2**30, 25
MOST_PIXELS = 50_000_000
LONGEST_EDGE = 1568  # vendors scale larger images down, or bill more for them
LARGEST_IMAGE = 900_000  # bytes, so that a request with its most images stays under Anthropic's 32 MB
MOST_PAGES, MOST_CHARACTERS = 2000, 5_000_000
SECONDS_A_PAGE, SECONDS_FOR_PAGES = 4, 20
# Ligatures, and radicals that share a character's glyph. A PDF gives these for the plain text that is searched for.
_GLYPHS = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf]")


class Refused(Exception):
    """A code and a cause."""


def decode_image(data: bytes) -> dict[str, Any]:
    """Drawn anew, so it has no metadata, and nothing that a vendor's decoder could refuse for the whole session."""
    from PIL import Image, ImageOps  # noqa: PLC0415

    Image.MAX_IMAGE_PIXELS = None  # ours is checked below, before any pixel is read
    source = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP"))
    if source.width * source.height > MOST_PIXELS:
        size = f"{source.width:,} by {source.height:,} pixels"
        raise Refused("image_too_large", f"has {size}, and may have {MOST_PIXELS:,} in all. Scale it down")
    image: Image.Image = source.point(lambda value: value / 256) if source.mode == "I;16" else source
    image = image.convert("RGBA" if source.has_transparency_data else "RGB")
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


def decode_pdf(data: bytes) -> dict[str, Any]:
    """The text of its pages, from the first and as far as the limits go."""
    from pypdf import PdfReader  # noqa: PLC0415

    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, SECONDS_A_PAGE)
    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):  # one that only restricts printing opens with no password
        raise Refused("pdf_encrypted", "needs a password. Save a copy without one")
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


def main(kind: str) -> None:
    for limit, most in ((resource.RLIMIT_AS, MEMORY), (resource.RLIMIT_CPU, CPU_SECONDS), (resource.RLIMIT_CORE, 0)):
        resource.setrlimit(limit, (most, most))
    try:
        answer = (decode_pdf if kind == "pdf" else decode_image)(sys.stdin.buffer.read())
    except Refused as refusal:
        answer = {"refusal": refusal.args}
    except Exception as error:  # these libraries have no narrower class in common
        if isinstance(error, MemoryError) or type(error).__name__ == "LimitReachedError":
            sys.exit(1)
        answer = {"refusal": ("file_malformed", "is damaged, and cannot be read. Export it again")}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
