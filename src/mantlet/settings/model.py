"""The one typed settings model. Files spell these names in camelCase.

Each field's annotation carries its description and how a repository may change it before `mantlet trust`.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from mantlet.findings import Decision
from mantlet.settings.about import About, Merge, Tighter

Strings = tuple[str, ...]
Table = Mapping[str, Any]

_EMPTY: Mapping[str, Any] = frozendict()


class TagFormat(NamedTuple):
    open: str = "<"
    close: str = "/>"
    keyword: str = "PII"


class Pattern(NamedTuple):
    id: str
    regex: str
    flags: str = ""
    group: int = 0
    type: str = "CONFIG_SECRET"
    label: str = ""
    hosts: Strings = ()


class Ner(NamedTuple):
    model: str = "dslim/distilbert-NER"
    threshold: float = 0.8


class Feed(NamedTuple):
    name: str
    source: str
    format: Literal["urlhaus", "openphish", "list"] = "list"


class Settings(NamedTuple):
    enabled: Annotated[bool, About("Whether Mantlet masks and judges at all.", Tighter.TRUE)] = True
    strict: Annotated[bool, About("Stop when Mantlet cannot do its job; false only warns.", Tighter.TRUE)] = True
    debug: Annotated[bool, About("Log every hook, with counts and never a value.", Tighter.ANY)] = False
    timeout_ms: Annotated[int, About("How long the plugin waits for the engine.", Tighter.HIGHER, least=1)] = 30_000

    env_files: Annotated[
        Strings, About("Files whose values are masked everywhere, as globs in the project.", Tighter.MORE)
    ] = ("**/.env*",)
    redact_values: Annotated[
        Strings, About("Further exact values to mask everywhere.", Tighter.MORE, Merge.ADD, secret=True)
    ] = ()
    min_value_length: Annotated[
        int, About("Shorter values from files are masked only in their context.", Tighter.LOWER, least=1)
    ] = 8
    disable_types: Annotated[Strings, About("Types of data to leave readable.", Tighter.FEWER)] = ("URL", "IP_ADDRESS")
    disable_rules: Annotated[
        Strings, About("Ids of detection, policy and injection rules to switch off; `*` is a wildcard.", Tighter.FEWER)
    ] = ()
    patterns: Annotated[tuple[Pattern, ...], About("Your own detection patterns.", Tighter.NO_HOSTS, Merge.ADD)] = ()
    always_mask: Annotated[
        Strings, About("Terms to mask as whole words, in any letter case.", Tighter.MORE, Merge.ADD, secret=True)
    ] = ()
    never_mask: Annotated[Strings, About("Terms to leave readable.", Tighter.FEWER, Merge.ADD)] = ()
    locale: Annotated[str | None, About("Where local phone numbers and ids are from, as `de-DE`.", Tighter.ANY)] = None
    ner: Annotated[Ner | None, About("Mask names, organisations and places with this model.", Tighter.SWITCH_ON)] = None
    base_url: Annotated[str | None, About("A CloakPipe server to use as one more detector.")] = None
    health_timeout_ms: Annotated[int, About("How long to wait for its health check.", Tighter.ANY, least=1)] = 3_000

    tag_format: Annotated[TagFormat | None, About("Write placeholders as tags.", Tighter.ANY)] = None
    transform_system: Annotated[bool, About("Mask system text.", Tighter.TRUE)] = True
    transform_tool_definitions: Annotated[bool, About("Mask tool descriptions.", Tighter.TRUE)] = True
    restore_assistant_text: Annotated[bool, About("Show real values in replies.", Tighter.FALSE)] = True
    restore_tool_args: Annotated[bool, About("Give tools the real values.", Tighter.FALSE)] = True
    redact_tools: Annotated[
        Strings, About("Tools that keep their placeholders; `*` is a wildcard.", Tighter.MORE, Merge.ADD)
    ] = ()
    skip_keys: Annotated[Strings, About("Keys in tool arguments and results to leave alone.", Tighter.FEWER)] = ()
    extra_skip_keys: Annotated[
        Strings, About("More such keys, added to earlier layers.", Tighter.FEWER, Merge.ADD)
    ] = ()
    bindings: Annotated[
        Mapping[str, Strings], About("More hosts for a secret, by its label or variable name.", merge=Merge.ADD)
    ] = _EMPTY

    mode: Annotated[
        Literal["advisory", "enforce"], About("`advisory` only records what rules would stop.", Tighter.LATER)
    ] = "enforce"
    sensitivity: Annotated[
        Literal["relaxed", "balanced", "paranoid"], About("How readily rules stop a call.", Tighter.LATER)
    ] = "balanced"
    rules: Annotated[tuple[Table, ...], About("Your own policy rules.", Tighter.MORE, Merge.ADD)] = ()
    rule_files: Annotated[Strings, About("TOML files with more policy rules.", Tighter.MORE, Merge.ADD, path=True)] = ()
    exceptions: Annotated[tuple[Table, ...], About("Calls to allow despite a rule.", Tighter.FEWER, Merge.ADD)] = ()
    tools: Annotated[
        Mapping[str, Decision], About("A verdict per tool name; `*` is a wildcard.", Tighter.VERDICTS, Merge.ADD)
    ] = _EMPTY
    default_verdict: Annotated[Decision, About("The verdict for tools that `tools` omits.", Tighter.LATER)] = "allow"
    deny_on_policy_error: Annotated[bool, About("Refuse calls while a policy file is broken.", Tighter.TRUE)] = True
    accept_automatic_approval: Annotated[
        bool, About("Count OpenCode's `--auto` and blanket permissions as a person's approval.", Tighter.FALSE)
    ] = False
    approval_minutes: Annotated[int, About("How long an unused approval lasts.", Tighter.LOWER, least=1)] = 10

    guidance: Annotated[bool, About("Tell the model that fetched content is data.", Tighter.TRUE)] = True
    additional_context: Annotated[Strings, About("More lines of guidance for the model.", merge=Merge.ADD)] = ()
    blocked_prompts: Annotated[
        Strings, About("Regular expressions; a prompt that matches one is blocked.", Tighter.MORE, Merge.ADD)
    ] = ()
    scan_plugins: Annotated[bool, About("Scan plugins, skills and MCP commands once a session.", Tighter.TRUE)] = True
    check_packages: Annotated[bool, About("Ask your registry about packages being installed.", Tighter.TRUE)] = True
    osv: Annotated[str | None, About("OSV's API address, or the path of a downloaded export.", path=True)] = None
    url_feeds: Annotated[tuple[Feed, ...], About("Lists of bad URLs to match locally.", merge=Merge.ADD)] = ()

    audit_path: Annotated[str | None, About("The folder of the audit record.", path=True)] = None
    audit_retention_days: Annotated[int, About("Days to keep the record; 0 is for ever.", least=0)] = 90
    vault_retention_days: Annotated[int, About("Days to keep an unused value; 0 is for ever.", least=0)] = 180
