"""Sources that are taken for secret by their name alone, although no value is known."""

import re

from mantlet.policy.destinations.knowledge import Sensitive
from mantlet.policy.effects import paths
from mantlet.policy.effects.model import Source

_SECRET_NAME = r"(?:^|_)(?:TOKEN|SECRET|PASSWORD|PASSWD|PASS|CREDENTIALS?|PAT|(?:API|ACCESS|PRIVATE|SECRET)_?KEY)$"
_OWNERS = {
    "GITHUB_|GH_|gh ": ("github.com", "githubusercontent.com", "ghcr.io"),
    "AWS_|aws ": ("amazonaws.com",),
    "ANTHROPIC_": ("anthropic.com",),
    "OPENAI_": ("openai.com", "azure.com"),
    "STRIPE_": ("stripe.com",),
    "SLACK_": ("slack.com",),
}
_PRINTS_SECRET = (
    r"gh auth token|glab auth token|gcloud auth (?:application-default )?print-|az account get-access-token"
    r"|aws (?:configure (?:get aws_se|export-cred)|secretsmanager get-secret-value|ecr get-login|ssm get-parameter"
    r"|sts (?:get-session-token|assume-role))|security find-\w+-password|secret-tool lookup|(?:go)?pass show"
    r"|op (?:read|item get)|vault (?:kv get|read|print token)|kubectl (?:get secrets?\b|config view)"
    r"|git credential fill|heroku (?:auth:token|config)|doppler secrets|bw get|gcloud secrets versions access"
    r"|az keyvault secret show|fly(?:ctl)? auth token|npm token"
)


def presumed_in(source: Source) -> list[Sensitive]:
    """A presumed secret has no id. Without hosts, it may log in anywhere."""
    name = source.name
    if source.kind == "environment" and not source.steps:
        return [_presumed("the whole environment")]
    if source.kind == "variable" and re.search(_SECRET_NAME, name.upper()) and name.isupper():
        return [_presumed(f"${name}", name)]
    if source.kind == "file" and paths.is_env_file(name) and not source.steps:
        return [_presumed(f"the content of {name.rpartition('/')[2]}")]
    if source.kind == "output" and (command := re.match(_PRINTS_SECRET, name)):
        return [_presumed(f"what `{command[0].strip()}` prints", name if name.startswith("gh ") else "")]
    return []


def _presumed(label: str, name: str = "") -> Sensitive:
    hosts = next((hosts for start, hosts in _OWNERS.items() if re.match(start, name)), ())
    return Sensitive("", "", "ENV_VAR_SECRET", label, hosts)
