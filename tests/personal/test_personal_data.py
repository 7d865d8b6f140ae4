import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mantlet.detect import Detector, KnownValues
from mantlet.detect.personal.schemes import load_schemes
from mantlet.settings.model import Settings

FOUND = [
    "From: Accounts <⟦EMAIL:t.o'brien+bills@hartwell-legal.ie⟧>",
    '{"to": "Hi\\n⟦EMAIL:jürgen09@web.de⟧"}',
    "/invite?to=⟦EMAIL:ana.ruiz%40hotmail.es⟧&lang=en",
    "Questions? ⟦PHONE:(617) 820-8905⟧",
    "42,Leeds,⟦PHONE:773-671-9937x98⟧,active",
    "Try ⟦PHONE:646-542-3667 ext. 12⟧.",
    "⟦PHONE:415-394-8219⟧ ⟦PHONE:415-394-8220⟧",
    "Second floor, ⟦PHONE:+44(0)161 424 4026⟧",
    "owner: ⟦PHONE:+447400215901⟧",
    "Could you text the code to ⟦PHONE:665-6321⟧?",
    "My number changed to ⟦PHONE:6179543231⟧, please update it.",
    "Ann Lee\n⟦PHONE:60-56-85-91⟧ office\n",
    '{"homePhone": "⟦PHONE:4153948219⟧"}',
    "Tel.: ⟦PHONE:030 2928159⟧ or ⟦PHONE:030 2928160⟧",
    "Téléphone : ⟦PHONE:06\xa073\xa093\xa036\xa033⟧",
    "电话：⟦PHONE:13965894811⟧",
    "notes.txt:12:⟦PHONE:020 7859 9528⟧",
    "Please charge ⟦CREDIT_CARD:501885356060⟧ for the order.",
    "Can I close ⟦CREDIT_CARD:4475051629047754258⟧ online?",
    "⟦CREDIT_CARD:3707 188181 74145⟧ exp 09/28",
    "⟦CREDIT_CARD:4520 5617 4833 8013⟧ 09/28",
    "pan=⟦CREDIT_CARD:5443702624855917⟧&amount=12.50",
    "Ann,⟦CREDIT_CARD:5141269060443199⟧,gold",
    "rent;⟦IBAN:SE61 5639 5007 6547 3934 3587⟧;850.00",
    "Send it to ⟦IBAN:de89370400440532013000⟧ today",
    "IBAN: ⟦IBAN:DE88 3704 0044 0532 0130 00⟧",
    "The SWIFT code is ⟦BIC_SWIFT:BNPAFRPP⟧.",
    "Sort code ⟦ACCOUNT_NUMBER:20-45-77⟧",
    "row 12,⟦NATIONAL_ID:075-71-8180⟧,single",
    '{"ssn": "⟦NATIONAL_ID:307935881⟧"}',
    "The patient is registered as ⟦NATIONAL_ID:140881-542V⟧.",
    "Please update the record for ⟦NATIONAL_ID:89061514460⟧ today.",
    "Nota emitida para ⟦TAX_ID:80.433.296/0001-73⟧",
    "Intestato a ⟦NATIONAL_ID:CLPLDU81M11H501M⟧",
    "ИНН ⟦TAX_ID:777012335086⟧",
    "Geburtsdatum: ⟦DATE_OF_BIRTH:02.11.1968⟧",
    "生年月日：⟦DATE_OF_BIRTH:1985年6月12日⟧",
    'name,dob,phone\r\n"Lee, Ann",⟦DATE_OF_BIRTH:1984-07-19⟧,⟦PHONE:4153948219⟧\r\nBo,,⟦PHONE:4153948220⟧\r\n',
    " id | ssn\n----+-----------\n  1 | ⟦NATIONAL_ID:536228726⟧\n  2 | ⟦NATIONAL_ID:307935881⟧\n(2 rows)",
]

ORDINARY = [
    "HEALTHCHECK",
    "HEALTHCHECK --interval=30s CMD curl -f localhost",
    "sha256:9f0301234567ab",
    "http://127.0.0.1:8080/api",
    "git@github.com:org/repo.git and left-pad@1.3.0 and jane@example.com",
    "ssh deploy@build.acme.io",
    "chacha20-poly1305@openssh.com",
    "2026-01-05 12:00:00,123 INFO processed message 4155550132 in 12 ms",
    '{"ts": 1767600000123, "user": 4539148803436467}',
    "Why did job 89061514460 fail?",
    "The largest value is 4294967295 on this platform.",
    "x = 0.4539148803436467 +1.5707963267",
    "--cell-background: #80808059;",
    "<Buffer 01 02 03 04 05>",
    "00000010: 4520 5617 4833 8013 0000 0001",
    "It follows RFC 5869 2.3 and PEP 3147/488 closely.",
    "Reserve uids 64010-64016 and gid 64010 for this.",
    "@@ -1204,17 +1234,19 @@",
    "Connected from 192.168.100.200 port 52814",
    "550e8400-e29b-41d4-a716-446655440000",
]


def unmarked(text):
    return re.sub(r"⟦\w+:|⟧", "", text)


@pytest.mark.parametrize("padding", ["", "lorem ipsum\n" * 30], ids=["alone", "within"])
@pytest.mark.parametrize("expected", FOUND)
def test_found(marked, expected, padding):
    expected = f"{padding}{expected}\n\n{padding}" if padding else expected
    assert marked(unmarked(expected)) == expected


@pytest.mark.parametrize("text", ORDINARY)
def test_left_alone(marked, text):
    assert marked(text) == text


@pytest.mark.parametrize("scheme", load_schemes().all, ids=lambda scheme: scheme.id)
def test_each_scheme_is_found_within_a_longer_text(marked, scheme):
    label, value = re.split("[⟦⟧]", scheme.match[0])[:2]
    padding = "\nlorem ipsum" * 20
    assert f":{value}⟧" in marked(f"{padding}\n{label}{value}{padding}")


def test_the_locale_admits_local_numbers(marked):
    text = "Ann Lee, 915 13 73 53, Madrid"
    assert marked(text) == text
    assert marked(text, locale="es-ES") == "Ann Lee, ⟦PHONE:915 13 73 53⟧, Madrid"


def test_addresses_are_opt_in_and_local_ones_stay(marked):
    text = "See https://wiki.acme.io/a from 203.0.113.57, not http://127.0.0.1:8080/api"
    assert marked(text) == text
    assert marked(text, disable_types=()) == (
        "See ⟦URL:https://wiki.acme.io/a⟧ from ⟦IP_ADDRESS:203.0.113.57⟧, not http://127.0.0.1:8080/api"
    )


def test_types_and_schemes_are_switched_off_one_by_one(marked):
    text = "SSN: 536-22-8726, CPF: 712.565.065-16"
    only_tax_id = "SSN: 536-22-8726, CPF: ⟦TAX_ID:712.565.065-16⟧"
    assert marked(text, disable_types=("NATIONAL_ID",)) == only_tax_id
    assert marked(text, disable_rules=("id.us-*", "id.national")) == only_tax_id


PIECES = [
    *"0123456789 -./()+,\n@xA²٣",
    "415",
    "0000",
    "phone",
    "ssn",
    "IBAN DE89",
    "dob ",
    "card ",
    ".com",
    "电话",
    " to ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_spans_lie_within_any_text(text):
    for span in Detector(Settings(disable_types=()), KnownValues()).scan(text):
        assert 0 <= span.start < span.end <= len(text)
