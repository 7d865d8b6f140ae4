"""Mantlet's tools over MCP. The caller may be a model, so none reveals a value or grants an approval."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from mantlet.audit.reading import Selection, latest
from mantlet.errors import MantletError
from mantlet.findings import Decision
from mantlet.guard import Guard
from mantlet.json_walk import map_strings
from mantlet.version import __version__

_MOST_ENTRIES = 500
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)

Result = dict[str, Any]


def build_server(guard: Guard) -> MCPServer:
    server = MCPServer("mantlet", version=__version__, log_level="WARNING")
    session = guard.session("mcp")

    def masked(text: str) -> str:
        return session.mask_texts([(text, "mcp")])[0].text

    # The tools are coroutines that never wait: the SDK would hand each plain function to a thread, which costs more
    # than the work.

    @server.tool(annotations=_READS)
    async def mantlet_status() -> Result:
        """Show Mantlet's mode, where its policy came from, its rule counts and the health of its audit record."""
        with _explained():
            return guard.status()

    @server.tool(annotations=_READS)
    async def mantlet_check_text(text: str) -> Result:
        """Look for injected instructions in a text, and name the kinds of sensitive data that it holds."""
        with _explained():
            return guard.describe_text(text)

    @server.tool(annotations=_READS)
    async def mantlet_check_call(
        tool: Annotated[str, Field(description="The tool's name, such as bash, read or webfetch.")],
        args: Annotated[dict[str, Any], Field(description='Its arguments, such as {"command": "git status"}.')],
    ) -> Result:
        """Judge a tool call without running it: allow, ask or deny, with the rules that matched."""
        verdict = session.check(tool, args, dry_run=True)
        findings = [finding.describe() for finding in verdict.findings]
        return {"decision": verdict.decision, "findings": findings, "actionId": verdict.action_id or None}

    @server.tool(annotations=_ADDS)
    async def mantlet_mask(text: str) -> Result:
        """Replace the secrets and personal data in a text with placeholders."""
        with _explained():
            return {"text": masked(text)}

    @server.tool(annotations=_READS)
    async def mantlet_recent_entries(
        limit: Annotated[int, Field(ge=1, le=_MOST_ENTRIES)] = 20,
        verdict: Decision | None = None,
        rule: Annotated[str, Field(description="A rule's id, or a pack such as git.")] = "",
    ) -> Result:
        """List this project's latest entries in the audit record, oldest first."""
        selection = Selection(project=guard.project_path, verdicts=(verdict,) if verdict else (), rule=rule)
        with _explained():
            # An entry may be older than the setting or file that made one of its words a secret.
            entries = [_without_chain(entry) for entry in latest(guard.audit, selection, limit)]
            return {"entries": map_strings(entries, masked)}

    return server


def _without_chain(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entry.items() if name not in ("v", "prev", "mac")}


@contextmanager
def _explained() -> Iterator[None]:
    """The SDK withholds the text of any other exception from the client."""
    try:
        yield
    except (MantletError, OSError) as error:
        raise ToolError(str(error)) from None
