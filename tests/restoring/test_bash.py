"""Any value arrives byte for byte, as real bash reads the restored command."""

import json
import shutil
import sys
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from mantlet.errors import RestoreError
from tests.restoring.conftest import command, run_each, values

CONTEXTS = r"""
printf %s @@
printf %s a@@b | tail -c +2 | head -c -1
printf %s '@@'
printf %s "@@"
printf %s $'@@'
printf %s $"@@"
printf %s ''@@""
printf "@@"
printf '@@'
printf %b "@@"
echo -n @@
echo -ne "@@"
v=@@; printf %s "$v"
v="@@"; printf %s "$v"
export v=@@; printf %s "$v"
f() { local v=@@; printf %s "$v"; }; f
v=@@ bash -c 'printf %s "$v"'
env v=@@ sh -c 'printf %s "$v"'
v=(a @@ b); printf %s "${v[1]}"
declare -A v=([k]=@@); printf %s "${v[k]}"
for v in @@; do printf %s "$v"; done
set -- @@; printf %s "$1"
printf %s "${u:-@@}"
v=${u:-@@}; printf %s "$v"
printf %s "${u:-"@@"}"
v=a; printf %s "${v/a/@@}"
v=a@@; printf %s "${v#a}"
v=@@; [[ $v == @@ ]] && printf %s "$v"
v=@@; [[ $v =~ ^@@$ ]] && printf %s "$v"
v=@@; case $v in @@) printf %s "$v";; esac
v=@@; [ "$v" = @@ ] && printf %s "$v"
printf %s {@@,}
head -c -1 <<< @@
head -c -1 <<< "@@"
head -c -1 <<EOF⏎@@⏎EOF
head -c -1 <<'EOF'⏎@@⏎EOF
head -c -1 <<"EOF"⏎@@⏎EOF
head -c -1 <<-EOF⏎	@@⏎	EOF
printf %s "$(printf %s @@)"
printf %s "$(printf %s "$(printf %s '@@')")"
printf %s "`printf %s @@`"
printf %s "`printf %s '@@'`"
v=`printf %s "@@"`; printf %s "$v"
printf %s "$(cat <<'EOF'⏎@@⏎EOF⏎)"
printf %s "$(cat <<EOF⏎@@⏎EOF⏎)"
cat <(printf %s @@)
bash -c 'printf %s @@'
bash -c 'printf %s "@@"'
bash -c "printf %s '@@'"
bash -c "printf %s \"@@\""
bash -lc $'printf %s \'@@\''
sh -c 'printf %s "$1"' sh @@
timeout 9 env A=1 sh -c 'printf %s @@'
bash -c "bash -c 'printf %s @@'"
bash <<EOF⏎printf %s "@@"⏎EOF
bash -s <<'EOF'⏎printf %s '@@'⏎EOF
bash <<< 'printf %s @@'
echo 'printf %s @@' | bash
cat <<'EOF' | bash⏎printf %s @@⏎EOF
bash <(echo 'printf %s @@')
bash -c "$(cat <<'EOF'⏎printf %s @@⏎EOF⏎)"
eval 'printf %s @@'
eval printf %s @@
trap 'printf %s @@' EXIT
ssh host printf %s @@
ssh host 'printf %s "@@"'
ssh host "printf %s '@@'"
ssh host "ssh inner 'printf %s @@'"
ssh host bash <<EOF⏎printf %s @@⏎EOF
echo a | xargs sh -c 'printf %s @@'
find . -maxdepth 0 -exec sh -c 'printf %s @@' \;
echo 'printf %s "@@"' > run.sh; bash run.sh
cat > run.sh <<'EOF'⏎v=@@⏎printf %s "$v"⏎EOF⏎bash run.sh
v=@@; bash -c "printf %s ${v@Q}"
printf %s "@@" # @@
"""
PROGRAMS = {
    "python3": r"""
        python3 -c 'print("@@", end="")'
        python3 -c "print('@@', end='')"
        python3 -c "print(f'@@', end='')"
        python3 -c "print(r'@@', end='')"
        python3 - <<EOF⏎print('''@@''', end="")⏎EOF
        python3 -c 'import json; print(json.loads("{\"k\": \"@@\"}")["k"], end="")'
        python3 -c 'import os; os.system("printf %s @@")'
        python3 -c 'import subprocess; subprocess.run("printf %s @@", shell=True)'
        python3 -c 'import subprocess; subprocess.run(["printf", "%s", "@@"])'
    """,
    "node": r"""
        node -e 'process.stdout.write("@@")'
        node -e 'process.stdout.write(`@@`)'
    """,
    "perl": r"""
        perl -e 'print "@@"'
        perl -e "print '@@'"
        printf a | perl -pe 's/a/@@/'
        printf a | perl -pe 's|a|@@|g'
        printf %s a@@ | perl -0pe 's/a@@/@@/'
    """,
    "sed": r"""
        printf a | sed 's/a/@@/'
        printf a | sed -e "s|a|@@|g"
        printf a | sed -E 's#(a)#@@#'
    """,
    "awk": r"""
        awk -v v=@@ 'BEGIN { printf "%s", v }'
        awk 'BEGIN { printf "%s", "@@" }'
    """,
    "jq": r"""
        echo '{"k": "@@"}' | jq -j .k
        jq -j .k <<EOF⏎{"k": "@@"}⏎EOF
        printf '{"k": "%s"}' @@ | jq -j .k
        jq -nj --arg v @@ '$v'
        jq -nj '"@@"'
    """,
    "sqlite3": r"""
        sqlite3 :memory: "select '@@'" | head -c -1
    """,
}


def templates(listed):
    return [line.strip(" ").replace("⏎", "\n") for line in listed.strip().split("\n")]


def wrong_results(template, tried, folder):
    """A refusal is no wrong result, but it must be rare."""
    commands = {}
    for value in tried:
        try:
            commands[value] = command(template, value, folder)
        except RestoreError as refusal:
            assert value not in str(refusal) or len(value) < 3
    assert len(commands) > len(tried) * 0.7
    printed = run_each(commands.values(), folder)
    return [(value, commands[value], text) for value, text in zip(commands, printed, strict=True) if text != value]


@pytest.mark.parametrize("template", templates(CONTEXTS))
def test_any_value_arrives_in_any_context(template, tmp_path):
    assert wrong_results(template, values(8, template), tmp_path) == []


@pytest.mark.parametrize("template", [each for listed in PROGRAMS.values() for each in templates(listed)])
def test_any_value_arrives_in_a_programs_own_language(template, tmp_path):
    program = next(name for name, listed in PROGRAMS.items() if template in templates(listed))
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    tried = values(6, template)
    if program in ("python3", "node", "jq"):  # They are slow to start, so each gets many values in one.
        tried = [tried[0], "".join(tried)]
    assert wrong_results(template.replace("python3", f"{sys.executable} -S"), tried, tmp_path) == []


@pytest.mark.parametrize("quote", ["", "'", '"'])
@pytest.mark.parametrize("value", ["plum-orbit-4471", "q/z+7==", "q.z_7", "mira@shop.test", "q:z"])
def test_a_value_that_needs_no_quoting_gets_none(value, quote):
    assert command(f"tool --key {quote}@@{quote}", value) == f"tool --key {quote}{value}{quote}"


def test_urls_json_and_forms_are_read_back_by_their_parsers(tmp_path):
    tried = values(20, "urls")
    stand_in = 'curl() { printf %s "${@: -1}"; }; '
    shapes = {
        'curl "https://app:@@@shop.test/"': lambda text: unquote(urlsplit(text).password),
        "curl https://shop.test/?k=@@": lambda text: parse_qs(urlsplit(text).query)["k"][0],
        "curl 'https://shop.test/a/@@?b=1'": lambda text: unquote(urlsplit(text).path[3:]),
        "curl -d 'a=1&k=@@'": lambda text: parse_qs(text)["k"][0],
        """curl -d '{"k": ["@@"]}'""": lambda text: json.loads(text)["k"][0],
        'curl --json "{\\"k\\":\\"@@\\"}"': lambda text: json.loads(text)["k"],
        "curl --data-urlencode k=@@": lambda text: text[2:],
    }
    for template, read in shapes.items():
        printed = run_each([stand_in + command(template, value) for value in tried], tmp_path)
        assert list(map(read, printed)) == tried, template


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("cat <<'EOF'\n@@\nEOF", "q\nEOF\nz"),
        ("echo $((@@))", "q[$(q)]"),
        ("echo $@@", "q z"),
        ("echo '@@", "q'z"),
        ("echo a # @@", "q\nz"),
        ("curl -H 'Key: @@' shop.test", "q\nz"),
        ("python -c 'print(@@)'", "q)"),
        ("echo @@", "q\0z"),
        ('v=@@; curl -d "{\\"k\\": \\"$v\\"}" shop.test', 'q"z'),
        ('export v=@@; psql "postgres://app:$v@shop.test"', "q@z"),
        ("v=@@; ssh host \"echo '$v'\"", "q'z"),
        ("c='echo @@'; eval \"$c\"", "q z"),
    ],
)
def test_where_a_value_cannot_arrive_the_call_is_refused_with_a_hint(template, value):
    with pytest.raises(RestoreError, match=r"PII_SECRET_\w+ cannot be put exactly .*\. \w+") as refusal:
        command(template, value)
    assert value not in str(refusal.value)
