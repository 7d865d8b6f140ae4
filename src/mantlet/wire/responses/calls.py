"""The kinds of Responses item that ask the client to run something, each put to the guard as the tool that it is."""

from collections.abc import Callable

from mantlet.wire.json_text import Json
from mantlet.wire.restoring import MALFORMED, RefusedCallError, Restoring

_PATCH_HEADERS = {"create_file": "*** Add File: ", "delete_file": "*** Delete File: "}
_PATCH_START, _PATCH_END = "*** Begin Patch\n", "\n*** End Patch"


def runs_on_client(item: Json) -> bool:
    hosted = (item.get("environment") or {}).get("type") == "container_reference"
    return item.get("type") in _KINDS and not hosted


def tool_name(item: Json) -> str:
    """Codex puts each MCP server's tools in a namespace."""
    name, namespace = str(item.get("name") or str(item.get("type")).removesuffix("_call")), item.get("namespace")
    return f"{namespace.rstrip('_')}__{name}" if isinstance(namespace, str) and namespace.startswith("mcp") else name


def restore_call(restoring: Restoring, item: Json) -> Json:
    """The fields of the item that hold its arguments, restored. Raises RefusedCallError."""
    if item.get("status") == "incomplete":
        raise RefusedCallError(MALFORMED)
    return _KINDS[item["type"]](restoring, item)


def _function(restoring: Restoring, item: Json) -> Json:
    return {"arguments": restoring.json_call(tool_name(item), item.get("arguments"), item.get("call_id"))}


def _custom(restoring: Restoring, item: Json) -> Json:
    return {"input": restoring.text_call(tool_name(item), item.get("input"), item.get("call_id"))}


def _local_shell(restoring: Restoring, item: Json) -> Json:
    return {"action": restoring.call("local_shell", item.get("action"), item.get("call_id"))}


def _shell(restoring: Restoring, item: Json) -> Json:
    commands = [restoring.text_call("bash", command, item.get("call_id")) for command in item["action"]["commands"]]
    return {"action": item["action"] | {"commands": commands}}


def _apply_patch(restoring: Restoring, item: Json) -> Json:
    operation = item["operation"]
    header = _PATCH_START + _PATCH_HEADERS.get(operation["type"], "*** Update File: ")
    if "\n" in operation["path"]:
        raise RefusedCallError(MALFORMED)
    patch = f"{header}{operation['path']}\n{operation.get('diff', '')}{_PATCH_END}"
    restored = restoring.text_call("apply_patch", patch, item.get("call_id"))
    path, _, diff = restored.removeprefix(header).removesuffix(_PATCH_END).partition("\n")
    fields = {key: text for key, text in (("path", path), ("diff", diff)) if key in operation}
    for key, text in fields.items():
        restoring.session.remember(text, operation[key])
    return {"operation": operation | fields}


def _computer(restoring: Restoring, item: Json) -> Json:
    actions = {key: item[key] for key in ("action", "actions") if key in item}
    return restoring.call("computer", actions, item.get("call_id"))


_KINDS: dict[str, Callable[[Restoring, Json], Json]] = {
    "function_call": _function,
    "custom_tool_call": _custom,
    "local_shell_call": _local_shell,
    "shell_call": _shell,
    "apply_patch_call": _apply_patch,
    "computer_call": _computer,
}
