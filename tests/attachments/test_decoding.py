"""Each case starts a decoder's process."""

import io
import random
import re

import pytest
from PIL import Image

from agents.attachments.decoding import LARGEST_IMAGE
from agents.attachments.extracting import draw, extract, is_image
from audit.redaction import Redactor
from tenants.problems import Invalid
from tenants.scoping import new_id, tenant_scope
from tests.support.files import image, pdf

pytestmark = pytest.mark.lengthy


@pytest.fixture(autouse=True)
def _in_a_tenant():
    with tenant_scope(new_id()):
        yield


def drawn(data):
    return Image.open(io.BytesIO(draw("a", data).data))


def test_a_photo_is_turned_upright_scaled_down_and_stripped():
    exif = Image.Exif()
    exif[274], exif[271] = 6, "Camera"
    photo = drawn(image((4000, 2000), "JPEG", exif=exif))
    assert (photo.size, photo.format, dict(photo.getexif())) == ((784, 1568), "JPEG", {})


def test_transparency_becomes_white_and_depth_is_kept():
    assert drawn(image(mode="RGBA", color=(0, 0, 0, 0))).getpixel((0, 0)) == (255, 255, 255)
    assert drawn(image(mode="I;16", color=0x8000)).getpixel((0, 0)) == (128, 128, 128)
    assert [drawn(image(format=format)).format for format in ("GIF", "WEBP")] == ["PNG", "JPEG"]


@pytest.mark.parametrize(("format", "mode"), [("JPEG", "RGB"), ("PNG", "RGBA")])
def test_the_largest_picture_fits_in_memory(format, mode):
    assert drawn(image((8160, 6120), format, mode)).size == (1568, 1176)


def test_what_a_decoder_says_of_a_file_stays_out_of_the_log(capfd):
    damaged = re.sub(rb"startxref\s+\d+", b"startxref\n1", pdf("One"))
    assert (extract("a.pdf", damaged, Redactor()).pages, capfd.readouterr().err) == (["One"], "")


def test_even_noise_fits_the_size():
    noise = Image.frombytes("RGB", (1568, 1568), random.Random(1).randbytes(3 * 1568**2))
    noise.save(file := io.BytesIO(), "PNG", compress_level=0)
    assert len(draw("a", file.getvalue()).data) <= LARGEST_IMAGE


def test_a_pdf_gives_its_pages_masked_and_says_what_it_lacks():
    found = extract("a.pdf", pdf("One", b"", "Key hunter2hunter2", password=""), Redactor(["hunter2hunter2"]))
    assert found.pages == ["One", "", "Key [redacted]"]
    assert "a.pdf has no text on 1 of" in found.warning


def test_a_ligature_is_spelt_out():
    assert extract("a.pdf", pdf(rb"BT /F 12 Tf (\256le) Tj ET"), Redactor()).pages == ["file"]


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: image((400, 400))[:200], "file_malformed"),
        (lambda: image((20_000, 20_000), mode="1", color=0), "image_too_large"),
        (lambda: b"%PDF-1.7\nnothing more", "file_malformed"),
        (lambda: pdf("One", password="secret"), "pdf_encrypted"),
        (lambda: pdf(b"", b""), "pdf_without_text"),
        (lambda: pdf(b" " * 200_000_000), "file_too_complex"),
        (lambda: pdf(b"BT (a) Tj ET " * 3_000_000), "file_too_complex"),
    ],
)
def test_a_bad_file_is_refused_by_name(make, code):
    data = make()
    with pytest.raises(Invalid, match=r"^odd ") as refusal:
        draw("odd", data) if is_image(data) else extract("odd", data, Redactor())
    assert refusal.value.code == code
