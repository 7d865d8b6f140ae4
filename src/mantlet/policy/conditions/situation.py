"""What a condition may look at, besides the effect that a rule matched."""

from functools import cached_property

from mantlet.policy.effects.model import Access, Contact, Effects, Flow, Hidden, Run, Script
from mantlet.policy.effects.paths import absolute
from mantlet.policy.places import Places, comparable

Effect = Run | Access | Contact | Flow | Script | Hidden


class Situation:
    """What is the same for every effect of a call is worked out once, so that a long call stays quick."""

    def __init__(self, effects: Effects, places: Places) -> None:
        self.effects = effects
        self.places = places

    @cached_property
    def git_commands(self) -> int:
        return sum(run.program == "git" for run in self.effects.runs)

    @cached_property
    def folders_deleted(self) -> int:
        return sum(access.action == "delete" and access.recursive for access in self.effects.accesses)

    @cached_property
    def hosts_by_program(self) -> dict[str, set[str]]:
        hosts: dict[str, set[str]] = {}
        for contact in self.effects.contacts:
            hosts.setdefault(contact.program, set()).add(contact.host)
        return hosts

    @cached_property
    def climbs_out(self) -> bool:
        """Whether the call leaves the project by `..`. What lies beside a project is not temporary either."""
        return any(
            self.places.below_project(comparable(run.cwd)) is not None
            and self.places.below_project(comparable(absolute(word.replace("\\", "/"), run.cwd))) is None
            for run in self.effects.runs
            for word in run.args
            if word.startswith(("..", "./..", ".\\.."))
        )
