"""A new value is written in its file's format, and one that stood in a file stays as it was."""

import ast
import json
import tomllib
from io import StringIO
from xml.etree import ElementTree

import pytest
import yaml
from dotenv import dotenv_values

from mantlet import Guard
from mantlet.errors import RestoreError
from mantlet.samples import expand
from tests.made_up import EMAIL, GITHUB_TOKEN
from tests.restoring.conftest import command, restored, run_each, values


def dotenv(text):
    return dotenv_values(stream=StringIO(text), interpolate=False)["k"]


FORMATS = [
    ("a.json", '{"k": "@@"}', lambda text: json.loads(text)["k"]),
    ("a.json", '{"k": "{\\"k\\": \\"@@\\"}"}', lambda text: json.loads(json.loads(text)["k"])["k"]),
    ("a.yaml", "k: @@\n", lambda text: str(yaml.safe_load(text)["k"])),
    ("a.yaml", 'k: "@@"\n', lambda text: yaml.safe_load(text)["k"]),
    ("a.yaml", "k: '@@'\n", lambda text: yaml.safe_load(text)["k"]),
    ("a.yaml", "k: [@@, b]\n", lambda text: str(yaml.safe_load(text)["k"][0])),
    ("a.yml", "a:\n  - k=@@\n", lambda text: yaml.safe_load(text)["a"][0][2:]),
    ("a.yml", "k: |-\n  a\n  @@\n", lambda text: yaml.safe_load(text)["k"][2:]),
    ("a.toml", 'k = "@@"\n', lambda text: tomllib.loads(text)["k"]),
    (".env", "k=@@\n", dotenv),
    (".env", 'export k="@@" # Note\n', dotenv),
    (".env.local", "k='@@'\n", dotenv),
    ("a.py", "# It's set here.\nk = '@@'\n", lambda text: ast.parse(text).body[0].value.value),
    ("a.xml", '<a k="@@"/>', lambda text: ElementTree.fromstring(text).get("k")),
    ("a.xml", "<a>@@</a>", lambda text: ElementTree.fromstring(text).text),
    ("key.txt", "@@\n", lambda text: text[:-1]),
]


def by_write(folder, name, template, value):
    return restored("write", {"filePath": name, "content": template}, value, folder)["content"]


def by_edit(folder, name, template, value):
    """The edit's own text shows nothing of the quotes around it."""
    (folder / name).write_text(template.replace("@@", "CHANGEME"))
    args = restored("edit", {"filePath": name, "oldString": "CHANGEME", "newString": "@@"}, value, folder)
    return template.replace("@@", args["newString"])


def by_patch(folder, name, template, value):
    body = "".join(f"+{line}\n" for line in template.splitlines())
    patch = f"*** Begin Patch\n*** Add File: {name}\n{body}*** End Patch"
    lines = restored("apply_patch", {"patchText": patch}, value, folder)["patchText"].split("\n")[2:-1]
    assert all(line.startswith("+") for line in lines)
    return "".join(line[1:] + "\n" for line in lines)


@pytest.mark.parametrize("way", [by_write, by_edit, by_patch])
@pytest.mark.parametrize(("name", "template", "read"), FORMATS)
def test_a_new_value_is_read_back_by_the_files_parser(name, template, read, way, tmp_path):
    tried, wrong, refused = values(30, template), [], 0
    for value in tried:
        try:
            text = way(tmp_path, name, template, value)
        except RestoreError:
            refused += 1
            continue
        if read(text) != value:
            wrong.append((value, text))
    assert wrong == []
    assert refused < len(tried) * 0.3


@pytest.mark.parametrize(("name", "template", "read"), [FORMATS[0], FORMATS[2], FORMATS[9], FORMATS[12]])
@pytest.mark.parametrize("edit", ["sed -i 's/CHANGEME/@@/' {}", "perl -pi -e 's|CHANGEME|@@|' {}"])
def test_an_edit_from_the_shell_writes_the_files_format(name, template, read, edit, tmp_path):
    (tmp_path / name).write_text(original := template.replace("@@", "CHANGEME"))
    (tmp_path / "original").write_text(original)
    tried = values(4, edit)[::2]
    commands = [f"cp original {name}; {command(edit.format(name), value, tmp_path)}; cat {name}" for value in tried]
    assert list(map(read, run_each(commands, tmp_path))) == tried


PEM = expand("-----BEGIN PRIVATE KEY-----\n<%b64:64%>\n<%b64:64%>\n<%b64:64%>\n<%b64:40%>\n-----END PRIVATE KEY-----")
INDENTED_PEM = PEM.replace("\n", "\n    ")
EXISTING = {
    ".env": f'''A_PASSWORD="Tr0ub\\"dor 9x"\nB_PASSWORD='k9$q2 #vL'\nC_PASSWORD=p&s<w0rd!9 # Old\nKEY="{PEM}"\n''',
    "app.json": json.dumps({"password": 'k9"q\\2/vLé8', "key": PEM, "to": EMAIL, "port": 1}, indent=2),
    "app.yaml": f"password: 'k9''q2vLm8x'\ntls:\n  key: |\n    {INDENTED_PEM}\nurl: postgres://a:p%40ss9Tq2v@db/x\n",
    "app.py": f'PASSWORD = "k9\\"q\\\\2vLm8x"\nKEY = """{PEM}"""\nTOKEN = \'{GITHUB_TOKEN}\'  # By {EMAIL}\nPORT = 1\n',
    "run.sh": f"export DB_PASSWORD='k9$q2 vLm8x'\ncurl -u \"a:{GITHUB_TOKEN}\" localhost\nPORT=1\n",
    "app.xml": "<a>\n<password>k9Tq2vLm8x!</password>\n<port>1</port>\n</a>\n",
    "app.ini": "[db]\npassword = k9%q2;vLm8x\nport = 1\n",
    "README.md": f"Write to <{EMAIL}>, or `{EMAIL}`.\n\n    {INDENTED_PEM}\n\nport 1\n",
}


@pytest.fixture(params=[(name, ending) for name in EXISTING for ending in ("\n", "\r\n")], ids=repr)
def existing(request, project):
    """A session that has read a file, the file's name, its text, and the text as the model saw it."""
    name, ending = request.param
    text = EXISTING[name].replace("\n", ending)
    (project / name).write_bytes(text.encode())
    with Guard(project) as guard:
        session = guard.session("test")
        masked = session.mask(text)
        assert masked != text
        yield session, name, text, masked


def test_values_in_a_file_stay_as_they_were(existing):
    session, name, text, masked = existing
    assert session.check("write", {"filePath": name, "content": masked + "\n"}).args["content"] == text + "\n"
    for line in masked.splitlines():
        args = session.check("edit", {"filePath": name, "oldString": line, "newString": line + " "}).args
        assert args["oldString"] in text
        assert args["newString"] == args["oldString"] + " "


def test_a_patch_matches_the_lines_that_hold_values(existing):
    session, name, text, masked = existing
    body = "".join(f"-{line}\n+{line}\n" for line in masked.splitlines())
    patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n{body}*** End Patch"
    lines = session.check("apply_patch", {"patchText": patch}).args["patchText"].splitlines()[3:-1]
    for sign in "-+":
        assert [line[1:] for line in lines if line[0] == sign] == text.splitlines()


def test_a_value_moves_between_formats_and_commands(project):
    value = 'k9"q\\2vLm8x'
    with Guard(project, {"redactValues": [value]}) as guard:
        session = guard.session("test")
        token = json.loads(session.mask(json.dumps({"password": value})))["password"]
        assert dotenv(session.check("write", {"filePath": ".env", "content": f"k={token}\n"}).args["content"]) == value
        assert run_each([session.check("bash", {"command": f"printf %s {token}"}).args["command"]], project) == [value]
