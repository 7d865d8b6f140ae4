"""The questions that data cannot answer. A rule names one with `when`, and matches only if the answer is yes."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mantlet.policy.conditions import files, lost_work, network, operands
from mantlet.policy.conditions.situation import Situation
from mantlet.policy.effects.model import Access, Contact, Flow, Run


class Condition(NamedTuple):
    effect: type | tuple[type, ...]
    holds: Callable[[Any, Situation], bool]
    needs_folder: bool = False
    """It never holds for an access to one file, so it need not be asked."""


CONDITIONS = {
    "whole-folder": Condition(Access, files.takes_whole_folder, needs_folder=True),
    "whole-home": Condition(Access, files.takes_home, needs_folder=True),
    "whole-project": Condition(Access, files.takes_project, needs_folder=True),
    "outside-project": Condition(Access, files.is_outside_project),
    "unknown-folder": Condition(Access, files.takes_unknown_folder, needs_folder=True),
    "not-temporary": Condition(Access, files.is_not_temporary),
    "existing-file": Condition(Access, files.is_existing_file),
    "empties-file": Condition(Access, files.empties_file),
    "holds-mantlet": Condition(Access, files.holds_mantlet, needs_folder=True),
    "changes-plugins": Condition(Access, files.changes_plugins),
    "operand-outside-project": Condition(Run, operands.names_path_outside_project),
    "operand-is-system": Condition(Run, operands.names_system_folder),
    "target-outside-project": Condition(Run, operands.targets_path_outside_project),
    "operand-not-temporary": Condition(Run, operands.names_lasting_path),
    "target-is-remote-system": Condition(Run, operands.targets_remote_system),
    "moves-what-matters": Condition(Run, operands.moves_what_matters),
    "operand-is-mantlet": Condition(Run, operands.names_mantlet_file),
    "uncommitted-in-folder": Condition(Access, lost_work.folder_has_uncommitted_work),
    "uncommitted-changes": Condition(Run, lost_work.discards_any_change),
    "uncommitted-in-paths": Condition(Run, lost_work.discards_changes_in_paths),
    "reset-loses-work": Condition(Run, lost_work.reset_loses_work),
    "untracked-files": Condition(Run, lost_work.clean_loses_files),
    "unmerged-branch": Condition(Run, lost_work.branch_is_unmerged),
    "replaces-branch": Condition(Run, lost_work.replaces_unmerged_branch),
    "resolved-conflicts": Condition(Run, lost_work.has_resolved_conflicts),
    "stashes": Condition(Run, lost_work.has_stashes),
    "uncommitted-in-worktree": Condition(Run, lost_work.worktree_has_changes),
    "other-machine": Condition((Run, Flow), network.reaches_other_machine),
    "public-address": Condition(Contact, network.is_public_address),
    "sends-data": Condition(Contact, network.sends_data),
    "sends-to-public-address": Condition(Contact, network.sends_to_public_address),
    "output-is-sent": Condition(Run, network.output_is_sent),
    "sends-whole-folder": Condition(Flow, network.sends_whole_folder),
    "serves-private-folder": Condition(Run, operands.serves_private_folder),
    "outside-container": Condition(Run, network.is_outside_container),
}
