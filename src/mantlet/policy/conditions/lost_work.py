"""Asks git whether a command would lose work. Where git cannot tell, the answer is yes."""

import os
import re

from mantlet.policy.conditions.situation import Situation
from mantlet.policy.disposable import is_disposable
from mantlet.policy.effects.model import Access, Run
from mantlet.policy.git import git
from mantlet.policy.places import comparable
from mantlet.policy.wildcards import is_wild
from mantlet.policy.words import Words

_MOVES_WORK = frozenset({"add", "stash", "reset", "commit", "am", "apply", "cherry-pick", "update-ref"})
_SWITCHES_BRANCH = frozenset({"checkout", "switch"})
_OTHER_TREE = ("--git-dir", "--work-tree", "core.worktree", "submodule.recurse", "include.")
_FILE_ENDING = r"\.[a-z]{2,4}$"
_MOST_LOOKS = 16
# Looking into a submodule would run the filters that its own settings name.
_STATUS = ("status", "--porcelain", "--no-renames", "--ignore-submodules=dirty")


def folder_has_uncommitted_work(access: Access, situation: Situation) -> bool:
    """A folder that git tracks and that differs from the last commit. One that git never knew is scratch."""
    below = situation.places.below_project(comparable(access.path))
    if below is None or not access.recursive or access.place != "local" or is_disposable(f"{below}/{access.pattern}"):
        return False
    picks_names = bool(access.pattern.strip("*?"))
    if not picks_names and not (below and os.path.isdir(access.path)):  # noqa: PTH112 - takes any text, NUL included
        return False
    if situation.folders_deleted > _MOST_LOOKS:
        return True
    if picks_names:
        return _changes(access.path, [f":(glob)**/{access.pattern}", f":(glob)**/{access.pattern}/**"], untracked=True)
    return bool(git(access.path, "ls-files", "--", ".")) and _changes(access.path, ["."], untracked=True)


def discards_any_change(run: Run, situation: Situation) -> bool:
    return _cannot_tell(run, situation) or _changes(run.cwd, [])


def discards_changes_in_paths(run: Run, situation: Situation) -> bool:
    """For `git restore` and `git checkout`, whose operand may as well be a branch."""
    words = Words(run)
    paths = words.operands[1:]
    if "--" in run.args:
        paths = list(run.args[run.args.index("--") + 1 :])
    elif run.args[0] == "checkout" and len(paths) > 1 and not words.options and not re.search(_FILE_ENDING, paths[0]):
        paths = paths[0 if os.path.lexists(f"{run.cwd}/{paths[0]}") else 1 :]
    elif run.args[0] == "checkout":
        paths = [word for word in paths if is_wild(word) or os.path.lexists(f"{run.cwd}/{word}") or word in (".", ":/")]
    elif "--source" in run.args or "-s" in run.args:
        sources = words.options.get("--source") or words.options.get("-s", [])
        paths = [word for word in paths if word.lower() not in sources]
    if "--pathspec-from-file" in words.options or any("$" in path for path in paths):
        return discards_any_change(run, situation)
    return bool(paths) and (_cannot_tell(run, situation) or _changes(run.cwd, paths))


def reset_loses_work(run: Run, situation: Situation) -> bool:
    if discards_any_change(run, situation):
        return True
    target = Words(run).operands[1:2]
    if target in ([], ["HEAD"]):
        return False
    if _earlier_subcommands(run, situation) & _SWITCHES_BRANCH:
        return True
    if git(run.cwd, "merge-base", "--is-ancestor", "--end-of-options", "HEAD", target[0]) is not None:
        return False
    holders = git(run.cwd, "for-each-ref", "--contains=HEAD", "--format=%(HEAD)", "refs/heads", "refs/remotes")
    return " " not in (holders or "")


def clean_loses_files(run: Run, situation: Situation) -> bool:
    if _cannot_tell(run, situation):
        return True
    words = Words(run)
    excludes = words.options.get("-e", []) + words.options.get("--exclude", [])
    paths = [word for word in words.operands[1:] if word.lower() not in excludes]
    which = ["--exclude-standard", "--ignored"] if "-X" in words.options else ["--exclude-standard"]
    which = [] if "-x" in words.options else which
    listed = git(run.cwd, "ls-files", "-z", "--others", "--directory", "--no-empty-directory", *which, "--", *paths)
    if listed is None or any("$" in path for path in paths):
        return True
    takes_folders = "-d" in words.options or bool(paths)
    return any(not is_disposable(name) and (takes_folders or name[-1] != "/") for name in listed.split("\0")[:-1])


def branch_is_unmerged(run: Run, situation: Situation) -> bool:
    """Whether a branch to delete holds commits that no remaining branch or tag does."""
    words = Words(run)
    deletes = any(option in ("-d", "-D") or option.startswith("--del") for option in words.options)
    names = words.operands[1 : None if deletes else 2]
    if _cannot_tell(run, situation) or not names or any("$" in name for name in names):
        return True
    return _commits_only_in(run.cwd, "tags" if run.args[0] == "tag" else "heads", names) != ""


def replaces_unmerged_branch(run: Run, situation: Situation) -> bool:
    """These commands mostly make a new branch, so here the answer is yes only if git shows a loss."""
    operands = Words(run).operands[1:]
    name = operands[-1:] if run.args[0] == "branch" else operands[:1]
    if run.place != "local" or not name or not _commits_only_in(run.cwd, "heads", name):
        return False
    return len(operands) > 1 or git(run.cwd, "branch", "--show-current") != f"{name[0]}\n"


def has_resolved_conflicts(run: Run, situation: Situation) -> bool:
    return _cannot_tell(run, situation) or git(run.cwd, "ls-files", "--resolve-undo", "--", ":/") != ""


def _commits_only_in(cwd: str, kind: str, names: list[str]) -> str | None:
    """A commit that only these branches (`heads`) or `tags` lead to."""
    own, other = ("--tags", "--branches") if kind == "tags" else ("--branches", "--tags")
    tips = [f"refs/{kind}/{name}" for name in names]
    spared = [f"--exclude={name}" for name in names]
    return git(cwd, "rev-list", "-n1", "--ignore-missing", *tips, "--not", *spared, own, other, "--remotes", "--")


def has_stashes(run: Run, situation: Situation) -> bool:
    return _cannot_tell(run, situation) or git(run.cwd, "for-each-ref", "refs/stash") != ""


def worktree_has_changes(run: Run, situation: Situation) -> bool:
    folders = Words(run).operands[2:]
    if _cannot_tell(run, situation) or len(folders) != 1 or "$" in folders[0]:
        return True
    return _changes(os.path.join(run.cwd, folders[0]), [], untracked=True)  # noqa: PTH118 - git takes text


def _changes(cwd: str, paths: list[str], untracked: bool = False) -> bool:
    status = git(cwd, *_STATUS, "-z", f"--untracked-files={'normal' if untracked else 'no'}", "--", *paths)
    if status is None:
        return True
    # Bringing back a deleted file loses nothing, and neither does dropping what a build left.
    entries = [(entry[:2], entry[3:]) for entry in status.split("\0")[:-1]]
    return any(state.strip() != "D" and not (state == "??" and is_disposable(name)) for state, name in entries)


def _cannot_tell(run: Run, situation: Situation) -> bool:
    """The command is for another repository than the one in its folder, or the call changes that one first."""
    if run.place != "local" or "--recurse-submodules" in run.args or "git" in run.wrappers:
        return True
    if any(option.lower().startswith(_OTHER_TREE) for option in run.options):
        return True
    if situation.git_commands > _MOST_LOOKS or "$" in run.cwd:
        return True
    runs = situation.effects.runs
    assignments = [*run.variables, *(word for other in runs if other.program == "export" for word in other.args)]
    if any(name.startswith(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG")) for name in assignments):
        return True
    return bool(_earlier_subcommands(run, situation) & _MOVES_WORK)


def _earlier_subcommands(run: Run, situation: Situation) -> set[str]:
    runs = situation.effects.runs
    return {
        earlier.args[0]
        for earlier in runs[: runs.index(run)]
        if earlier.program == "git" and earlier.args and earlier.args[1:2] not in (("list",), ("show",), ("--hard",))
    }
