"""`mantlet check`."""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from mantlet.cli.context import open_guard
from mantlet.cli.output import json_option, print_json, styled_decision
from mantlet.errors import MantletError
from mantlet.files import decode
from mantlet.findings import Finding
from mantlet.printable import printable

_STATUS = {"allow": 0, "deny": 1, "ask": 3}
_FAILURES = ("mantlet.error", "policy.error")


# `-h` may be a word of the command that is judged.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
@click.option("--tool", default="bash", metavar="NAME", help="The tool to judge a call of. The default is bash.")
@click.option("--args", "arguments", metavar="JSON", help="The tool's arguments, as an object.")
@json_option
def check(command: tuple[str, ...], tool: str, arguments: str | None, as_json: bool) -> None:
    """Explain the verdict on a shell command or a tool call. Nothing is run.

    Exits with 0 for allow, 1 for deny and 3 for ask. With - as COMMAND, it is read from standard input.

    \b
    mantlet check 'git push --force'
    mantlet check --tool read --args '{"filePath": "~/.ssh/id_ed25519"}'
    """
    args = _arguments(command, arguments)
    session = open_guard().session("cli")
    verdict = session.check(tool, args, cwd=str(Path.cwd()), dry_run=True)
    for finding in verdict.findings:
        if finding.rule in _FAILURES and finding.decision == "deny":
            raise MantletError(finding.reason)
    effects = verdict.effects.describe() if verdict.effects else []
    subjects = session.mask_texts([(effect["subject"], "tool") for effect in effects])
    effects = [{**effect, "subject": masked.text} for effect, masked in zip(effects, subjects, strict=True)]
    if as_json:
        print_json(
            {
                "decision": verdict.decision,
                "findings": [finding.describe() for finding in verdict.findings],
                "effects": effects,
                "exception": verdict.exception or None,
                "actionId": verdict.action_id or None,
            }
        )
    else:
        click.echo(styled_decision(verdict.decision))
        _print_effects(effects)
        _print_findings(verdict.findings)
        if verdict.exception:
            click.echo(f"\nAllowed by: {printable(verdict.exception, keep='')}")
        if verdict.decision == "allow" and any(finding.decision != "allow" for finding in verdict.findings):
            click.echo("\nThe mode is advisory, so these findings are only recorded.")
    click.get_current_context().exit(_STATUS[verdict.decision])


def _arguments(command: tuple[str, ...], arguments: str | None) -> dict[str, Any]:
    if bool(command) == (arguments is not None):
        raise click.UsageError("Give either a command, or --tool and --args.")
    if command == ("-",):
        return {"command": decode(sys.stdin.buffer.read(), "replace")}
    if arguments is None:
        if command[0].startswith("-"):
            raise click.NoSuchOption(command[0])
        return {"command": command[0] if len(command) == 1 else shlex.join(command)}
    try:
        args = json.loads(arguments)
    except (ValueError, RecursionError) as error:
        raise MantletError(f"--args is not JSON: {error}.") from None
    if not isinstance(args, dict):
        raise MantletError('--args must be a JSON object, such as {"filePath": "notes.txt"}.')
    return args


def _print_effects(effects: list[dict[str, Any]]) -> None:
    if effects:
        click.secho("\nEffects", bold=True)
    for effect in effects:
        click.echo(f"  {effect['effect']:<8} {printable(effect['subject'], keep='')}")


def _print_findings(findings: tuple[Finding, ...]) -> None:
    if findings:
        click.secho("\nRules", bold=True)
    for finding in findings:
        click.echo(f"  {printable(finding.rule, keep='')} ({styled_decision(finding.decision)})")
        for label, text in (("", finding.reason), ("Matched: ", finding.subject), ("Safer: ", finding.safer)):
            if text:
                click.echo(f"    {label}{printable(text, keep='')}")
