"""Rehydra's `policy` and `anonymizer` options, as our settings."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from mantlet.detect.span import MODEL_TYPES, SECRET_TYPES, TYPES
from mantlet.settings.fields import FieldPath, InvalidFieldError, convert, unknown_key
from mantlet.settings.model import Settings, Strings, Table

OPTIONS = {
    "policy": {"description": "Rehydra's policy.", "type": "object"},
    "anonymizer": {"description": "Rehydra's anonymizer configuration.", "type": "object"},
    "envRefreshInterval": {"description": "Rehydra's; has no effect, as changed files are always reloaded."},
    "vcsIdentities": {"description": "Rehydra's; masks git authors and GitHub logins.", "type": "boolean"},
}

_GIT_NAME = r"\b(?:Author|Commit|Tagger|[A-Z][a-z]+(?:-[A-Za-z]+)?-[Bb]y):[ \t]+([^<>\r\n]{1,80}?) <"
_GITHUB_LOGIN = r'(?:"login": ?"|\b(?:author|assignees|reviewers):\t|Logged in to \S+ (?:account|as) )([\w-]{1,39})'
_VCS_PATTERNS = (
    {"id": "git-author", "regex": _GIT_NAME, "group": 1, "type": "PERSON"},
    {"id": "github-login", "regex": _GITHUB_LOGIN, "group": 1, "type": "GITHUB_USERNAME"},
)

# These tune parts of Rehydra that have no counterpart here: ids always repeat, and overlaps are always covered.
_POLICY_TUNING = ("typePriority", "reuseIdsForRepeatedPII", "enableLeakScan", "enableSemanticMasking")
_TYPE_LISTS = ("enabledTypes", "regexEnabledTypes", "nerEnabledTypes")
_POLICY_KEYS = (*_TYPE_LISTS, "confidenceThresholds", "customIdPatterns", "allowlistTerms", "denylistPatterns")
_ANONYMIZER_KEYS = ("secrets", "ner", "semantic", "tagFormat", "defaultPolicy")
_SECRETS_OPTIONS = ("envFiles", "redactValues", "minValueLength")


def translate(options: Mapping[str, Any]) -> dict[str, Any]:
    """The same options with Rehydra's own replaced by ours."""
    settings = {key: value for key, value in options.items() if key not in OPTIONS}
    if "anonymizer" in options:
        _apply_anonymizer(settings, _table(options["anonymizer"], ("anonymizer",), _ANONYMIZER_KEYS))
    if convert(options.get("vcsIdentities", False), bool, ("vcsIdentities",)):
        _extend(settings, "patterns", _VCS_PATTERNS)
    if "policy" in options:
        _apply_policy(settings, options["policy"], ("policy",))
    return settings


def _apply_anonymizer(settings: dict[str, Any], anonymizer: Table) -> None:
    secrets = _table(anonymizer.get("secrets", {}), ("anonymizer", "secrets"), ("enabled", *_SECRETS_OPTIONS))
    settings.update({key: secrets[key] for key in _SECRETS_OPTIONS if key in secrets})
    if secrets.get("enabled") is False:
        _disable(settings, SECRET_TYPES)
    if convert(anonymizer.get("ner", {}), Table, ("anonymizer", "ner")).get("mode", "disabled") != "disabled":
        settings.setdefault("ner", {})
    if "tagFormat" in anonymizer:
        settings.setdefault("tagFormat", anonymizer["tagFormat"])
    if "defaultPolicy" in anonymizer:
        _apply_policy(settings, anonymizer["defaultPolicy"], ("anonymizer", "defaultPolicy"))


def _apply_policy(settings: dict[str, Any], value: Any, path: FieldPath) -> None:
    policy = _table(value, path, _POLICY_KEYS + _POLICY_TUNING)
    for key, governed in zip(_TYPE_LISTS, (TYPES, TYPES - MODEL_TYPES, MODEL_TYPES), strict=True):
        if key in policy:
            enabled = {name.upper() for name in convert(policy[key], Strings, (*path, key))}
            for name in enabled - TYPES:
                raise unknown_key((*path, key, name), TYPES)
            # In Rehydra, secrets have a switch of their own and stay on when a list of personal data omits them.
            _disable(settings, governed - enabled - SECRET_TYPES, enabled)
    if "allowlistTerms" in policy:
        _extend(settings, "neverMask", convert(policy["allowlistTerms"], Strings, (*path, "allowlistTerms")))
    for key in ("denylistPatterns", "customIdPatterns"):
        items = convert(policy.get(key, ()), tuple[Any, ...], (*path, key))
        _extend(settings, "patterns", [_pattern(item, (*path, key, index)) for index, item in enumerate(items)])
    scores = convert(policy.get("confidenceThresholds", {}), Mapping[str, float], (*path, "confidenceThresholds"))
    if isinstance(settings.get("ner"), Mapping) and (for_model := [scores[name] for name in MODEL_TYPES & set(scores)]):
        settings["ner"] = {"threshold": min(for_model), **settings["ner"]}


def _pattern(item: Any, path: FieldPath) -> dict[str, Any]:
    described = item if isinstance(item, Mapping) and "pattern" in item else {"pattern": item}
    regex = described["pattern"]
    if isinstance(regex, str):
        literal = re.fullmatch(r"/(.+)/([dgimsuvy]*)", regex)
        regex = {"source": literal[1], "flags": literal[2]} if literal else {"source": regex}
    if not isinstance(regex, Mapping) or "source" not in regex:
        raise InvalidFieldError(path, "must be a regular expression")
    return {
        "id": described.get("name", f"{path[-2]}-{path[-1]}"),
        "regex": regex["source"],
        "flags": regex.get("flags", ""),
        "type": described.get("type", "CUSTOMER_ID" if described is item else "CONFIG_SECRET"),
    }


def _table(value: Any, path: FieldPath, keys: Collection[str]) -> Table:
    table: Table = convert(value, Table, path)
    for key in table.keys() - set(keys):
        raise unknown_key((*path, key), keys)
    return table


def _disable(settings: dict[str, Any], types: Collection[str], enabled: Collection[str] = ()) -> None:
    by_default = [name for name in Settings().disable_types if name not in enabled]
    settings["disableTypes"] = sorted(
        {*convert(settings.get("disableTypes", by_default), Strings, ("disableTypes",)), *types}
    )


def _extend(settings: dict[str, Any], key: str, items: Collection[Any]) -> None:
    if items:
        settings[key] = [*convert(settings.get(key, ()), tuple[Any, ...], (key,)), *items]
