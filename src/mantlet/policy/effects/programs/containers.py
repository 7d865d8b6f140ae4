"""Commands that run inside containers and pods."""

from mantlet.policy.effects import paths
from mantlet.policy.effects.data import Data, as_word, join, merge, piece, sources_of
from mantlet.policy.effects.options import Options
from mantlet.policy.effects.programs.call import Call, Handler, by_name
from mantlet.policy.effects.programs.unknown import reach_named_hosts, run_unknown
from mantlet.policy.effects.scope import Scope

_RUN = """-e --env --env-file -v --volume --mount -p --publish -w --workdir -u --user --name --network --net -h
    --hostname --entrypoint -l --label --platform -m --memory --cpus --restart --add-host --cap-add --cap-drop --device
    --gpus --shm-size --ulimit --pid --ipc --security-opt --tmpfs --dns --log-driver --log-opt --pull --volumes-from
    --health-cmd --health-interval --link --expose --runtime --userns --group-add --secret --index --stop-timeout"""
_POD = "-n --namespace -c --container --context --kubeconfig"


def _docker(call: Call) -> Data:
    args = list(call.args[call.args[:1] in (["compose"], ["container"], ["image"]) :])
    command = args[0] if args else ""
    if command in ("run", "exec"):
        return _run_inside(call, Options(args[1:], _RUN, in_front=True))
    if command == "login":
        options = Options(args[1:], "-u --username -p --password")
        for registry in options.operands:
            call.contact(registry, credentials=call.given())
        return call.output()
    if args in (["config"], ["convert"]) and (call.args[0] == "compose" or "compose" in call.program):
        return call.output(call.read(".env").sources)
    if command in ("pull", "push", "search") and (named := sources_of(*args)):
        call.upload("a registry", named)
    if command == "push" or "--push" in args:
        call.publish()
    return run_unknown(call)


def _run_inside(call: Call, options: Options) -> Data:
    scope = call.scope.elsewhere(call.program, "container", options.value("-w --workdir") or "/container")
    scope.mounts = tuple(_mounts(call, options))
    scope.prefix = {
        name: piece(word, value) if equals else as_word(Data(None, call.walker.variable(name, call.scope)))
        for word in options.values("-e --env")
        for name, equals, value in [word.partition("=")]
    }
    scope.variables.update(scope.prefix)
    handed = merge((sources_of(*call.args), call.stdin.sources))
    for address in Options(call.options, "-H --host").values("-H --host") + _engine_host(call.scope):
        if not address.startswith("unix:"):
            call.contact(address, Data(None, handed))
    call.walker.env_files += [call.walker.locate(word, call.scope) for word in options.values("--env-file")]
    image, *words = options.operands or [""]
    program = options.value("--entrypoint") or image.partition(":")[0].rpartition("/")[2]
    if options.has("--entrypoint") or (words and (words[0][:1] == "-" or "://" in words[0])):
        words = [program, *words]
    return call.run(words, scope) if words else call.output()


def _engine_host(scope: Scope) -> list[str]:
    return [value for name, value in scope.environment().items() if name == "DOCKER_HOST"]


def _mounts(call: Call, options: Options) -> list[tuple[str, str]]:
    pairs = [value.split(":")[:2] for value in options.values("-v --volume")]
    for value in options.values("--mount"):
        fields = dict(field.partition("=")[::2] for field in value.split(","))
        pairs.append([fields.get("source") or fields.get("src", ""), fields.get("target") or fields.get("dst", "")])
    return [
        (pair[1].rstrip("/"), paths.absolute(pair[0], call.scope.cwd))
        for pair in pairs
        if len(pair) == 2 and pair[0].startswith(("/", ".", "~")) and pair[1].startswith("/")
    ]


def _kubectl(call: Call) -> Data:
    args = list(call.args)
    if args[:1] == ["cp"]:
        origin, *rest = Options(args[1:], _POD).operands or [""]
        if rest and ":" in rest[0]:
            call.upload("the cluster", call.read(origin, recursive=True).sources)
        return call.output()
    if not args or args[0] not in ("exec", "run", "debug", "rsh"):
        return run_unknown(call)
    words = args[args.index("--") + 1 :] if "--" in args else []
    if not words and args[0] in ("exec", "rsh"):
        words = Options(args[1:], _POD, in_front=True).operands[1:]
    call.args = args[: len(args) - len(words)]
    reach_named_hosts(call, sources_of(join(words)))
    return call.run(words, call.scope.elsewhere(call.program, "container", "/container"))


def _through_service(call: Call) -> Data:
    """`vagrant ssh -c`, `fly ssh console -C`, `heroku run` and `gcloud compute ssh --command`."""
    args = call.args
    scope = call.scope.elsewhere(call.program, "remote", "/remote")
    if "ssh" in args[:3] and (line := Options(args, "-c -C --command").value("-c -C --command")):
        return call.shell(line, scope)
    if call.program == "heroku" and args[:1] == ["run"]:
        return call.shell(join(Options(args[1:], "-a --app -r", in_front=True).operands), scope)
    if call.program == "ansible":
        options = Options(args, "-m --module-name -a --args")
        if (line := options.value("-a --args")) and options.value("-m --module-name") in (
            None,
            "shell",
            "command",
            "raw",
        ):
            return call.shell(line, scope)
    return run_unknown(call)


HANDLERS: dict[str, Handler] = by_name(
    {
        "docker podman nerdctl finch docker-compose podman-compose": _docker,
        "kubectl oc k": _kubectl,
        "vagrant fly flyctl heroku ansible minikube": _through_service,
    }
)
