"""The effects of the tools other than the shell, under the names that each host gives them."""

import pytest

from mantlet.policy.effects import effects_of

PATCH = "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** Update File: c\n*** Move to: d\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "args", "expected"),
    [
        ("shell", {"command": "cat a", "workdir": "/w"}, ["run cat a", "read /w/a"]),
        ("shell", {"command": ["cat", "a b"]}, ["run cat a b", "read /p/a b"]),
        ("read", {"filePath": "../a"}, ["read /a"]),
        ("Read", {"file_path": "a"}, ["read /p/a"]),
        ("write", {"path": "a", "content": "rm -rf /"}, ["write /p/a"]),
        ("edit", {"filePath": "a", "oldString": "x", "newString": "y"}, ["read /p/a", "write /p/a"]),
        ("apply_patch", {"patchText": PATCH}, ["write /p/a", "delete /p/b", "read /p/c", "write /p/c", "write /p/d"]),
        ("glob", {"pattern": "*"}, ["list /p and all below it"]),
        ("ls", {"path": "a"}, ["list /p/a"]),
        ("grep", {"pattern": "x", "path": "a"}, ["read /p/a and all below it"]),
        ("webfetch", {"url": "https://a.test/"}, ["contact a.test"]),
        ("webfetch", {"url": "file:///a"}, ["read /a"]),
        ("websearch", {"query": "rm -rf /"}, []),
        ("files_delete_file", {"path": "a"}, ["delete /p/a"]),
        ("mcp__box__run_command", {"command": "cat a"}, ["run cat a", "read /p/a"]),
        ("anything", {"text": "rm -rf /"}, []),
    ],
)
def test_effects(tool, args, expected):
    described = effects_of(tool, args, "/p").describe()
    assert [f"{each['effect']} {each['subject']}" for each in described if each["effect"] != "flow"] == expected
