"""The remotes that a repository already has."""

from mantlet.policy.git import git


def remote_urls(cwd: str) -> dict[str, list[str]]:
    """By the remote's name. They can hold a password, so they are not for showing."""
    remotes: dict[str, list[str]] = {}
    for line in (git(cwd, "remote", "-v") or "").splitlines():
        name, _, rest = line.partition("\t")
        remotes.setdefault(name, []).append(rest.rpartition(" (")[0])
    return remotes
