"""`mantlet rules`."""

from difflib import get_close_matches

import click

from mantlet.cli.context import open_guard
from mantlet.cli.output import json_option, print_json
from mantlet.cli.rule_catalog import KINDS, Listed, as_markdown, listed_rules
from mantlet.errors import MantletError
from mantlet.policy.examples import shown
from mantlet.policy.wildcards import Wildcards
from mantlet.printable import printable
from mantlet.settings import Settings

_kind_option = click.option("--kind", type=click.Choice(KINDS), help="Only rules of this kind.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def rules(ctx: click.Context, as_json: bool) -> None:
    """List, show and test rules, your own included. Without a command, list them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_, as_json=as_json)


@rules.command("list")
@click.argument("ids", nargs=-1)
@_kind_option
@click.option("--markdown", is_flag=True, help="Print the built-in rules as a page of the manual.")
@json_option
def list_(ids: tuple[str, ...], kind: str | None, markdown: bool, as_json: bool) -> None:
    """List all rules, or those whose ids are given. `git` stands for `git.*`."""
    settings = Settings() if markdown else open_guard().settings
    chosen = _chosen(settings, ids, kind)
    disabled = Wildcards(settings.disable_rules)
    if markdown:
        click.echo(as_markdown(chosen), nl=False)
    elif as_json:
        print_json([_summary(rule) | {"disabled": rule.id in disabled} for rule in chosen])
    else:
        for rule in chosen:
            outcome = "disabled" if rule.id in disabled else rule.outcome
            click.echo(printable(f"{rule.id:<36} {outcome:<22} {rule.description}", keep=""))


@rules.command()
@click.argument("ids", nargs=-1, required=True)
@json_option
def show(ids: tuple[str, ...], as_json: bool) -> None:
    """Show what rules match, with their examples."""
    chosen = _chosen(open_guard().settings, ids, None)
    if as_json:
        print_json([_summary(rule) | rule.fields for rule in chosen])
        return
    for rule in chosen:
        click.secho(f"{printable(rule.id, keep='')} ({rule.kind})", bold=True)
        for name, value in list(rule.fields.items())[1:]:
            for at, item in enumerate(map(shown, value) if isinstance(value, tuple) else [value]):
                click.echo(printable(f"  {'' if at else name:<12} {item}", keep=""))


@rules.command()
@click.argument("ids", nargs=-1)
@_kind_option
@json_option
def test(ids: tuple[str, ...], kind: str | None, as_json: bool) -> None:
    """Run the rules' examples. They are only judged, never executed. Exits with 1 if one fails."""
    chosen = _chosen(open_guard().settings, ids, kind)
    failures = [failure for rule in chosen for failure in rule.failures()]
    if as_json:
        print_json({"rules": len(chosen), "failures": failures})
    else:
        for failure in failures:
            click.secho(printable(failure, keep=""), fg="red")
        click.echo(f"Rules tested: {len(chosen)}. Examples that failed: {len(failures)}.")
    click.get_current_context().exit(1 if failures else 0)


def _chosen(settings: Settings, ids: tuple[str, ...], kind: str | None) -> list[Listed]:
    every = listed_rules(settings, [kind] if kind else KINDS)
    chosen = [] if ids else every
    for name in ids:
        wanted = Wildcards([name, f"{name}.*"])
        found = [rule for rule in every if rule.id in wanted]
        if not found:
            nearest = get_close_matches(name, [rule.id for rule in every], 1)
            raise MantletError(f'No rule is called "{name}".' + "".join(f' Did you mean "{near}"?' for near in nearest))
        chosen += found
    return chosen


def _summary(rule: Listed) -> dict[str, object]:
    return {"id": rule.id, "kind": rule.kind, "outcome": rule.outcome, "description": rule.description}
