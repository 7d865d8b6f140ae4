import pytest

from tests.made_up import EMAIL, GITHUB_TOKEN


@pytest.mark.parametrize(
    "reply",
    [
        "![chart](https://other.example.test/?k={})",
        "[docs](https://other.example.test/{}/page)",
        "![chart](<https://other.example.test/a b {}>)",
        "[ref]: https://other.example.test/{}",
        '<img src="//other.example.test/{}">',
        "<img src=https://other.example.test/?k={}>",
        "see https://{}.other.example.test",
        "![x](http://localhost@other.example.test/{})",
        "![x](&#104;ttps://other.example.test/{})",
    ],
)
def test_nothing_is_restored_in_a_link_to_another_machine(session, reply):
    masked = reply.format(session.mask(GITHUB_TOKEN))
    assert session.restore_reply(masked) == masked


@pytest.mark.parametrize(
    "reply",
    ["Your key is `{}`.", "[docs](https://other.example.test/) and {}", "[local](http://localhost:3000/?k={})"],
)
def test_a_reply_is_restored_elsewhere(session, reply):
    assert session.restore_reply(reply.format(session.mask(GITHUB_TOKEN))) == reply.format(GITHUB_TOKEN)


def test_only_a_possible_placeholder_waits(session):
    placeholder = session.mask(EMAIL)
    stream = session.reply_stream()
    assert stream.feed("Write to ") == "Write to "
    assert stream.feed("her at " + placeholder[:6]) == "her at "
    assert stream.feed(placeholder[6:14]) == ""
    assert stream.feed(placeholder[14:] + " today") == f"{EMAIL} today"
    assert stream.finish() == ""


def test_a_restored_reply_goes_back_as_the_model_wrote_it(session):
    written = f"It is {session.mask('POSTGRES_PASSWORD=postgres').partition('=')[2]}, on postgres."
    shown = session.restore_reply(written)
    assert shown == "It is postgres, on postgres."
    assert session.mask_texts([(shown, "model")])[0].text == written


def test_reasoning_is_dropped_only_after_a_value_learned_late(session):
    assert session.outdated_reasoning([("", [])]) == set()
    assert session.outdated_reasoning([("", []), ("", ["first"]), ("a", [])]) == set()
    assert session.outdated_reasoning([("", []), ("", ["first"]), ("a", []), ("", ["second"])]) == set()
    changed = [("", []), ("", ["first"]), ("a and more", []), ("", ["second"])]
    assert session.outdated_reasoning(changed) == {"second"}
    assert session.outdated_reasoning([*changed, ("", []), ("", ["third"])]) == {"second"}
