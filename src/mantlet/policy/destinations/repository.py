"""What git knows about a file or a value. Asked only when a secret is at stake, since each answer takes a process."""

import posixpath
from collections.abc import Iterator
lazy from fnmatch import fnmatchcase

from mantlet.policy.destinations.knowledge import Sensitive
from mantlet.policy.effects import paths
from mantlet.policy.effects.model import Staging
from mantlet.policy.git import git

_LISTINGS = {
    "all": ("ls-files", "--full-name", "-z", "--cached", "--others"),
    "unignored": ("ls-files", "--full-name", "-z", "--modified", "--others", "--exclude-standard"),
    "tracked": ("ls-files", "--full-name", "-z", "--modified"),
    "staged": ("diff", "--cached", "--name-only", "--no-relative", "-z", "--diff-filter=d"),
}


def work_tree(path: str) -> str:
    """The work tree that holds a path, or nothing."""
    while path.strip("/") and not paths.exists(f"{path}/.git"):
        path = posixpath.dirname(path)
    return path if path.strip("/") else ""


def is_tracked(path: str) -> bool:
    """Also when git cannot tell."""
    root = work_tree(path)
    if not root or paths.is_folder(path):
        return False
    return git(root, "ls-files", "--", f":(literal){path[len(root) + 1 :]}") != ""


def is_ignored(path: str) -> bool:
    return git(work_tree(path), "check-ignore", "--", path) is not None


def is_committed(secret: Sensitive, path: str) -> bool:
    """Whether the last commit holds the value. It goes to git on standard input, where no other user sees it."""
    line = max(secret.value.splitlines() or [""], key=len)
    root = work_tree(path)
    return bool(line and root) and git(root, "grep", "-q", "-F", "-f", "-", "HEAD", stdin=line + "\n") is not None


def stored_text(path: str, revision: str = "") -> str:
    """What a file holds in a commit, or else in the index."""
    root = work_tree(path)
    return (root and git(root, "cat-file", "blob", f"{revision}:{path[len(root) + 1 :]}")) or ""


def files_of(staging: Staging, root: str) -> Iterator[str]:
    listing = git(staging.cwd, *_LISTINGS[staging.files], "--", *_pathspecs(staging)) or ""
    return (f"{root}/{name}" for name in listing.split("\0") if name)


def would_take(staging: Staging, path: str, root: str) -> bool:
    """For a file that the same call writes, of which git knows nothing yet."""
    chosen = [root if word == ":/" else paths.absolute(word, staging.cwd) for word in _pathspecs(staging)]
    if staging.files == "staged" or not any(paths.is_within(path, each) or fnmatchcase(path, each) for each in chosen):
        return False
    return staging.files == "all" or is_tracked(path) or (staging.files == "unignored" and not is_ignored(path))


def _pathspecs(staging: Staging) -> list[str]:
    return [":/" if "$" in word or paths.BELOW in word else word for word in staging.pathspecs]
