"""Mail is stored with its cause, and reaches a real SMTP server through the queue."""

import ssl
import subprocess

import pytest
from aiosmtpd.smtp import AuthResult
from django.db import transaction

from countersign.addresses import smtp
from tenants.mail import send_mail
from tenants.models import Letter
from tenants.scoping import across_tenants, tenant_scope
from tests.support.mail import Mailbox
from tests.support.waiting import wait_for


def wait_until_all_is_sent():
    with across_tenants():
        wait_for(lambda: not Letter.objects.exists(), "the letters to go")


def test_each_address_gets_a_letter_of_its_own_and_text_stays_text(owner, mailbox):
    send_mail(["a@example.test", "", "b@example.test", "a@example.test"], "预算\r\nBcc: c@example.test", "一\n.\n二")
    wait_until_all_is_sent()
    assert sorted(letter.recipients for letter in mailbox.letters) == [["a@example.test"], ["b@example.test"]]
    letter = mailbox.wait_for("a@example.test")
    assert (letter["Subject"], letter["Bcc"]) == ("预算 Bcc: c@example.test", None)
    assert letter.get_content().split() == ["一", ".", "二"]


def test_a_letter_is_stored_encrypted_and_is_undone_with_its_cause(owner, mailbox):
    with tenant_scope(owner.tenant_id):
        with transaction.atomic():
            send_mail(["a@example.test"], "Reset", "the-link")
            assert "the-link" not in Letter.objects.get().sealed
            transaction.set_rollback(True)
        assert not Letter.objects.exists()
    assert mailbox.letters == []


@pytest.mark.parametrize(("refusal", "arrives"), [("451 Later", 1), ("554 Never", 0)])
def test_only_a_refusal_that_may_pass_is_tried_again(owner, mailbox, monkeypatch, refusal, arrives):
    monkeypatch.setattr("tenants.retrying.SHORTEST_WAIT", 0)
    mailbox.refusals.append(refusal)
    send_mail(["a@example.test"], "Hello", "Hello.")
    wait_until_all_is_sent()
    assert (len(mailbox.refusals), len(mailbox.letters)) == (0, arrives)


def test_a_password_goes_only_to_a_server_whose_certificate_holds(owner, settings, tmp_path, monkeypatch, caplog):
    key, certificate, logins = tmp_path / "key.pem", tmp_path / "certificate.pem", []
    making = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=mail -addext"
    subprocess.run([*making.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate], check=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    monkeypatch.setattr("tenants.retrying.SHORTEST_WAIT", 0)

    def let_in(*arguments):
        logins.append(tuple(arguments[-1]))
        return AuthResult(success=True)

    with Mailbox(tls_context=context, authenticator=let_in) as mailbox:
        settings.MAIL_SERVER = smtp(f"smtp://me%40example.test:a%2Fb@127.0.0.1:{mailbox.port}")
        send_mail(["a@example.test"], "Hello", "Hello.")
        wait_for(lambda: "SSLCertVerificationError" in caplog.text, "the refusal")
        assert logins == []
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert mailbox.wait_for("a@example.test")["From"] == "Countersign <me@example.test>"
        wait_until_all_is_sent()
    assert logins == [(b"me@example.test", b"a/b")]
