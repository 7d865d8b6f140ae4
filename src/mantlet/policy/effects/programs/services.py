"""Clients of one service, which the call need not name: source hosts, object stores, mail and chat."""

import re
from typing import NamedTuple

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import NOTHING, Data, Sources, merge, piece, sources_of
from mantlet.policy.effects.options import Options, names
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.containers import HANDLERS as CONTAINERS
from mantlet.policy.effects.programs.encoding import pack
from mantlet.policy.effects.programs.files import place
from mantlet.policy.effects.programs.unknown import is_login, reach_named_hosts, run_unknown, with_options

_FORGE = """-b --body -t --title -n --notes -m --message -d --desc --description -c --comment -f --raw-field -F --field
    --body-file --notes-file --input -H --header -X --method -R --repo --hostname -h -q --jq --json -B --base -l --label
    -e --env -o --org --filename"""
_FORGE_WRITES = "create comment edit review upload merge close reopen note run set fork add rename transfer update"
_SENDING_WORDS = "publish send-message send-email send-raw-email invoke put-object put-log-events upload upload-batch"
_BUCKET = r"(?:s3|gs|az|r2|b2|oss)://[^/]*|https://[^/]*|[\w-]{2,}:"


def _forge(call: Call) -> Data:
    """gh and glab."""
    options = Options(call.args, _FORGE)
    group, verb, *rest = [*options.operands, "", ""]
    variables = call.scope.environment()
    named = options.value("--hostname" if group != "auth" else "--hostname -h")
    named = named or variables.get("GH_HOST") or variables.get("GITLAB_HOST") or (verb if "://" in verb else "")
    repository = Options([*call.options, *call.args], "-R --repo").value("-R --repo") or ""
    named = named or (repository if repository.count("/") > 1 else "")
    headers = options.values("-H --header")
    logins = sources_of(*headers, *(value for name, value in variables.items() if name.startswith(("GH_", "GIT"))))
    sent = merge((sources_of(*(word for word in call.args if word not in headers)), call.stdin.sources))
    files = options.values("--body-file --notes-file --input")
    for value in options.values("-F --field"):
        files += [piece(value, value.partition("=@")[2])] if "=@" in value else [value] * ("=" not in value)
    if (group, verb) in (("gist", "create"), ("snippet", "create"), ("release", "create"), ("release", "upload")):
        files += [piece(word, word.partition("#")[0]) for word in rest[group == "release" :] if word]
    sent = merge((sent, *(call.read(word).sources for word in files)))
    if group == "auth" or (group == "secret" and _is_own(call, repository)):  # Both keep the value in a secret store.
        logins, sent = merge((logins, sent)), ()
    writes = verb in names(_FORGE_WRITES) or options.has("-f -F --field --raw-field --input -X --method")
    if named:
        call.contact(named, Data(None, sent) if sent or writes else NOTHING, logins)
    else:
        call.walker.send_by_proxy(call.scope.proxies(), logins, call.program)
        if sent or writes:
            call.upload("gitlab.com" if call.program == "glab" else "github.com", sent)
    return call.output()


def _is_own(call: Call, repository: str) -> bool:
    if not repository:
        return True
    addresses = (url for urls in call.walker.remotes(call.scope.cwd).values() for url in urls)
    return any(url.removesuffix(".git").endswith((f"/{repository}", f":{repository}")) for url in addresses)


def _cloud(call: Call) -> Data:
    args = call.args
    if "ssh" in args[:3]:
        return CONTAINERS["fly"](call)
    if args[:2] == ["ssm", "send-command"]:
        return _send_command(call)
    verb = next(
        (
            index
            for index, word in enumerate(args[:4])
            if word in names("cp mv sync rsync copy copyto move put rcat scp")
        ),
        None,
    )
    if verb is not None:
        return _copy_objects(call, Options(args[verb + 1 :], "--exclude --include --acl --profile --region -x --zone"))
    if names(_SENDING_WORDS).intersection(args[:4]):
        sent = _handed(call, "--body -f --file -s --source")
        if not reach_named_hosts(call, sent):
            call.upload(f"the service behind {call.program}", sent)
        return call.output()
    return run_unknown(call)


def _send_command(call: Call) -> Data:
    """`--parameters` holds `commands=a`, `commands=["a","b"]` or the same as JSON."""
    parameters = Options(call.args, "--parameters").value("--parameters") or ""
    listed = re.sub(r'^.*?commands"?\s*[=:]\s*', "", parameters, count=1)
    for line in re.findall(r'"((?:\\.|[^"\\])*+)"', listed) or [listed.strip("[]'")]:
        call.shell(piece(parameters, line.replace('\\"', '"')), call.scope.elsewhere(call.program, "remote", "/remote"))
    return run_unknown(call)


def _copy_objects(call: Call, options: Options) -> Data:
    *origins, target = options.operands or [""]
    bucket = re.match(_BUCKET, target)
    local = [word for word in origins if not re.match(_BUCKET, word)]
    if bucket or call.program == "mc":
        sent = merge((pack(call, local, options.values("--exclude -x")).sources, sources_of(target)))
        call.upload(bucket[0].rstrip(":") if bucket else target, sent)
    elif target == "-":
        return call.output()
    else:
        for origin in origins:
            place(call, origin, target, pack(call, [origin], []) if origin in local else call.output())
    reach_named_hosts(call)
    return NOTHING


def _handed(call: Call, file_options: str, *, operands_are_files: bool = False) -> Sources:
    """All that a program is given to pass on: its words but for its login, its input, and the files that they name."""
    groups = [call.stdin.sources]
    for word in with_options(call.args):
        if not is_login(word) or word.option in ("-p", "-t", "-a"):
            groups.append(sources_of(word.value))
        name = re.sub(r"^(?:fileb?://|@)", "", word.value)
        is_file = operands_are_files and paths.exists(call.walker.locate(name, call.scope))
        if is_file or name != word.value or word.option in names(file_options):
            groups.append(call.read(piece(word.value, name), recursive=True).sources)
    return merge(groups)


class Sender(NamedTuple):
    """A program whose purpose is to pass its words and files on."""

    destination: str
    files: str = ""
    """The options that name a file to send."""
    operands_are_files: bool = False
    subcommands: str = ""
    """Those that send, if not all do."""

    def __call__(self, call: Call) -> Data:
        if self.subcommands and not names(self.subcommands).intersection(call.args[:3]):
            return run_unknown(call)
        recipient = next((word for word in call.args if re.fullmatch(r"[\w.+-]+@[\w.-]+", word[:300])), "")
        sent = _handed(call, self.files, operands_are_files=self.operands_are_files)
        if sent or call.args[:1] not in (["--version"], ["--help"]):
            call.upload(recipient.rpartition("@")[2] or self.destination, sent)
        return call.output()


def _publisher(call: Call) -> Data:
    if names("publish upload push").intersection(call.args[:2]) and "--dry-run" not in call.args:
        call.publish()
    return run_unknown(call)


HANDLERS: dict[str, Handler] = by_name(
    {
        "gh glab hub": _forge,
        "aws gcloud gsutil az azcopy rclone s3cmd s5cmd mc b2 ossutil": _cloud,
        "mail mailx s-nail sendmail mutt neomutt msmtp ssmtp swaks sendemail": Sender(
            "a mail recipient", "-a -A --attach -i"
        ),
        "pastebinit wgetpaste gist haste pbincli ffsend croc wormhole transfer": Sender(
            "a sharing service", "-i", True
        ),
        "slack slackcat telegram-send ntfy apprise toot twilio signal-cli jira tea discord": Sender(
            "a messaging service", "-f --file", subcommands="send publish pub post create comment chat add upload -b -m"
        ),
        "claude codex gemini llm aichat sgpt opencode": Sender(
            "a model provider", "-f", subcommands="-p --print exec run prompt"
        ),
        "twine cargo gem flit": _publisher,
    }
)
