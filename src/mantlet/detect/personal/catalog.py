"""The recognizers of personal data, the surest first: of two equal spans, the earlier one's type stands."""

from mantlet.detect.personal import bank, birth_date, card, columns, email, ids, network, phone
from mantlet.detect.personal.schemes import Scheme, load_schemes
from mantlet.detect.recognizer import Confirm, Recognizer
from mantlet.detect.span import Kind


def _recognizer(
    kind: Kind, description: str, triggers: tuple[str, ...], confirm: Confirm, match: str, ignore: str
) -> Recognizer:
    """`match` and `ignore` hold examples parted by ` | `."""
    examples = tuple(match.split(" | ")), tuple(ignore.split(" | "))
    return Recognizer(
        kind.rule, kind.type, description, triggers, f"{confirm.__module__}:{confirm.__name__}", *examples
    )


def _scheme_rule(scheme: Scheme) -> Recognizer:
    """It has no triggers: the rule `id` finds it."""
    return Recognizer(scheme.id, scheme.type, f"{scheme.name}.", (), "", scheme.match, scheme.ignore)


RECOGNIZERS = (
    _recognizer(
        email.KIND,
        "An email address that could receive mail.",
        email.TRIGGERS,
        email.confirm,
        match="Write to ⟦<%lower:8%>@fastmail.com⟧.",
        ignore="git@github.com:org/repo.git | left-pad@1.3.0 | jane@example.com | icon@2x.png",
    ),
    _recognizer(
        bank.BIC,
        "A bank's BIC, after a label.",
        bank.bic_triggers(),
        bank.confirm_bic,
        match="BIC: ⟦COBADEFFXXX⟧",
        ignore="HEALTHCHECK CMD true | Swift COMPILER flags",
    ),
    _recognizer(
        birth_date.KIND,
        "A date of birth, after a label.",
        birth_date.triggers(),
        birth_date.confirm,
        match="DOB: ⟦1985-06-12⟧ | She was born on ⟦12 June 1985⟧.",
        ignore="Released on 2019-06-12.",
    ),
    _recognizer(
        Kind("NATIONAL_ID", "table-column", "NATIONAL_ID"),
        "Phones, cards, ids and dates of birth in a table, under a heading that names them.",
        columns.TRIGGERS,
        columns.confirm,
        match="name,ssn,phone\nAnn,⟦536228726⟧,⟦4153948219⟧\n",
        ignore="name,phone_count\nAnn,4153948219\n",
    ),
    _recognizer(
        bank.IBAN,
        "An IBAN whose check digits hold.",
        bank.IBAN_TRIGGERS,
        bank.confirm_iban,
        match="Pay to ⟦DE89 3704 0044 0532 0130 00⟧ today.",
        ignore="DE88 3704 0044 0532 0130 00",
    ),
    _recognizer(
        card.KIND,
        "A payment card number of 12 to 19 digits.",
        card.triggers(),
        card.confirm,
        match="Charge ⟦4539 1488 0343 6467⟧ again. | card_number=⟦501885356060⟧",
        ignore="order 4539148803436467 | 0.4539148803436467",
    ),
    _recognizer(
        bank.ACCOUNT,
        "A bank account, routing or sort number, after a label.",
        bank.account_triggers(),
        bank.confirm_account,
        match="Account number: ⟦48271639⟧",
        ignore="AWS account number 482716390571",
    ),
    _recognizer(
        Kind("NATIONAL_ID", "id", "NATIONAL_ID"),
        "A national or tax id. Each scheme reports under an id of its own, such as `id.us-ssn`.",
        ids.triggers(),
        ids.confirm,
        match="Applicant ⟦536-22-8726⟧ was approved. | Mijn BSN is ⟦633820799⟧",
        ignore="build_536228726_38 | status=000-22-8726",
    ),
    *map(_scheme_rule, load_schemes().all),
    _recognizer(
        phone.KIND,
        "A phone number, international or local.",
        phone.triggers(),
        phone.confirm,
        match="Try ⟦+44 20 7946 0958⟧ first. | Tel.: ⟦030 2928159⟧",
        ignore="sha256:9f0301234567ab | took 4155550132 ns",
    ),
    _recognizer(
        network.IP_ADDRESS,
        "An IP address other than the machine's own. Off by default.",
        network.IP_TRIGGERS,
        network.confirm_ip_address,
        match="Seen from ⟦203.0.113.57⟧. | Seen from ⟦2001:db8::8a2e:7334⟧.",
        ignore="127.0.0.1 | version 1.2.3.4",
    ),
    _recognizer(
        network.URL,
        "A URL other than the machine's own. Off by default.",
        network.URL_TRIGGERS,
        network.confirm_url,
        match="See ⟦https://wiki.example.com/team?page=2⟧.",
        ignore="http://127.0.0.1:8080/api",
    ),
)
