"""The many ways to spell one command: versioned and prefixed names, and options in front of a subcommand."""

from collections.abc import Sequence

from mantlet.policy.effects.options import names

_GNU_ON_MACOS = (
    "gawk gbase64 gcat gchmod gchown gcp gdd gecho genv gfind ggrep gln gmv grm gsed gshred gtar gtimeout gxargs"
)

_DOCKER = "-H --host -c --context --config -l --log-level --tlscacert --tlscert --tlskey --url --connection --namespace"
_COMPOSE = "-f --file -p --project-name --profile --env-file --project-directory --ansi --progress --parallel"
_KUBECTL = """-n --namespace --context --kubeconfig --cluster --user -s --server --token --as --as-group -v
    --request-timeout --certificate-authority --client-certificate --client-key --cache-dir --username --password"""

_VALUED_GLOBALS = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source",
    "docker podman nerdctl finch": _DOCKER,
    "docker-compose podman-compose": _COMPOSE,
    "kubectl oc k": _KUBECTL,
    "helm": "-n --namespace --kube-context --kubeconfig --kube-apiserver --kube-token --registry-config",
    "aws": """--profile --region --endpoint-url --output --query --color --ca-bundle --cli-read-timeout
        --cli-connect-timeout --cli-binary-format""",
    "gcloud": """--project --account --configuration --format --verbosity --impersonate-service-account
        --billing-project""",
    "gsutil": "-o -h -u -i",
    "az": "--subscription -o --output --query",
    "terraform tofu terragrunt": "--terragrunt-working-dir --working-dir",
    "pulumi": "-C --cwd -s --stack --color",
    "gh glab": "-R --repo",
    "npm": "--prefix -w --workspace --registry --loglevel --userconfig --cache",
    "pnpm": "-C --dir -F --filter --registry --reporter",
    "yarn bun": "--cwd --registry",
    "cargo": "--config -Z -C --color",
    "uv poetry": "--directory --project -C -P --cache-dir --config-file --color",
    "systemctl": "-H --host -M --machine -t --type --root -s --signal",
    "hg": "-R --repository --cwd --config",
}
_GLOBALS = {program: valued for listed, valued in _VALUED_GLOBALS.items() for program in listed.split()}


def canonical_name(program: str) -> str:
    """`python3.12` is python, `nc.openbsd` is nc, and `gsed` is sed."""
    if program in names(_GNU_ON_MACOS):
        return program[1:]
    stem = program.removesuffix(".cmd").removesuffix(".openbsd").removesuffix(".traditional")
    return stem.rstrip("0123456789.").rstrip("-")


def split_global_options(program: str, words: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The options in front of the subcommand, and the rest."""
    valued = _GLOBALS.get(program)
    if valued is None:
        return (), words
    start = _after_options(words, 0, valued)
    if start >= len(words):
        return (), words
    if words[start] == "compose" and valued is _DOCKER:
        end = _after_options(words, start + 1, _COMPOSE)
        return [*words[:start], *words[start + 1 : end]], ["compose", *words[end:]]
    return words[:start], words[start:]


def _after_options(words: Sequence[str], index: int, valued: str) -> int:
    while index < len(words) and words[index].startswith(("-", "+")) and words[index] != "--":
        index += 2 if words[index] in names(valued) else 1
    return index
