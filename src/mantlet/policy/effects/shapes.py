"""The one table of tool shapes: what OpenCode 1.x and 2.x, Claude Code and Codex call their tools and arguments."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple


class Shape(NamedTuple):
    kind: str
    """The tool's name in OpenCode 1.x; or `mcp`, or `unknown`."""
    subject: tuple[str, ...] = ()
    """The arguments that may hold its command, path, patch, code, URL or query."""
    dialect: str = "bash"
    """The language of a shell tool's command."""

    def key(self, args: Mapping[str, Any]) -> str | None:
        """Which argument holds the subject in this call."""
        for name in self.subject:
            if args.get(name) is not None:
                return name
        return None


WORKING_FOLDER = ("workdir", "cwd")
NEW_TEXT = ("content", "newString", "new_string", "new_source", "new_str", "file_text")
OLD_TEXT = ("oldString", "old_string", "old_str")
COSMETIC = frozenset({"description", "timeout", "timeout_ms", "justification", "yield_time_ms", "max_output_tokens"})
"""Arguments of a shell or fetch tool that do not change what it does."""

_PATH = ("filePath", "path", "file_path", "notebook_path", "dir_path")
_COMMAND = ("command", "cmd", "chars")

ARGUMENTS = frozenset(
    {*WORKING_FOLDER, *NEW_TEXT, *OLD_TEXT, *COSMETIC, *_PATH, *_COMMAND, "pattern", "offset", "limit"}
)
"""The usual names of arguments, which need no search for secrets."""

_NAMES = {
    # Codex's `shell` takes a list of words, and `write_stdin` types into a running shell.
    Shape("bash", _COMMAND): "bash shell shell_command local_shell exec_command container.exec write_stdin monitor",
    Shape("bash", _COMMAND, "powershell"): "powershell pwsh",
    Shape("bash", _COMMAND, "cmd"): "cmd",
    Shape("read", _PATH): "read read_file view_image notebookread lsp",
    Shape("write", _PATH): "write write_file",
    Shape("edit", _PATH): "edit multiedit notebookedit",
    Shape("apply_patch", ("patchText", "patch", "input", "command")): "apply_patch patch",
    Shape("glob", _PATH): "glob",
    Shape("ls", _PATH): "ls list list_dir",
    Shape("grep", _PATH): "grep grep_files",
    Shape("webfetch", ("url",)): "webfetch web_fetch",
    Shape("websearch", ("query",)): "websearch web_search codesearch",
    Shape("execute", ("code",)): "execute js_repl",
    Shape("task"): "task subagent agent spawn_agent send_input",
    Shape("todowrite"): "todowrite todoread update_plan taskcreate taskupdate enterplanmode exitplanmode",
    Shape("question"): "question askuserquestion request_user_input",
    Shape("skill"): "skill",
}
_SHAPES = {name: shape for shape, names in _NAMES.items() for name in names.split()}
_MCP = Shape("mcp")
_UNKNOWN = Shape("unknown")


@lru_cache(maxsize=256)
def shape_of(tool: str) -> Shape:
    """OpenCode names an MCP tool `server_tool`, so there it cannot be told from any other unknown tool."""
    name = tool.lower()
    return _SHAPES.get(name) or (_MCP if name.startswith("mcp_") else _UNKNOWN)
