"""Look before asking: real repositories, and commands that are only judged."""

import subprocess

import pytest


@pytest.fixture
def git(project):
    def run(*words, check=True):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *words], cwd=project, check=check, capture_output=True)

    run("init", "-b", "main")
    (project / "src").mkdir()
    (project / "src/app.py").write_text("one\n")
    (project / "notes.md").write_text("one\n")
    (project / ".gitignore").write_text(".env\nnode_modules\n")
    run("add", ".")
    run("commit", "-m", "First")
    return run


@pytest.fixture
def stopped(session):
    return lambda *commands: [each for each in commands if session.check("bash", {"command": each}).decision != "allow"]


DISCARDS = (
    "git reset --hard",
    "git checkout -- .",
    "git restore src",
    "git checkout -f main",
    "git checkout src/app.py",
)


def test_outside_a_repository_it_asks(stopped):
    commands = [*DISCARDS[:4], "git clean -fd", "git stash drop", "git branch -D topic", "git merge --abort"]
    assert stopped(*commands) == commands


def test_a_clean_tree_loses_nothing(git, stopped):
    assert stopped(*DISCARDS, "git clean -fdx", "git stash clear", "rm -rf src", "git merge --abort") == []


def test_changes_count_only_where_the_command_reaches(git, project, stopped):
    (project / "src/app.py").write_text("two\n")
    assert stopped(*DISCARDS, "rm -rf src") == [*DISCARDS, "rm -rf src"]
    assert stopped("git restore notes.md", "git checkout HEAD notes.md", "git checkout main", "git clean -f") == []


def test_what_the_call_does_first_cannot_be_seen(git, stopped):
    commands = ["git stash && git stash drop", "git add . && git reset --hard", "GIT_DIR=../a/.git git reset --hard"]
    assert stopped(*commands) == commands


def test_clean_spares_only_what_a_build_makes(git, project, stopped):
    (project / "node_modules").mkdir()
    (project / "node_modules/a.js").touch()
    assert stopped("git clean -fdx") == []
    (project / ".env").touch()
    assert stopped("git clean -fd", "git clean -fdx", "git clean -fX") == ["git clean -fdx", "git clean -fX"]
    (project / "draft.py").touch()
    assert stopped("git clean -f", "git clean -f src") == ["git clean -f"]


def test_commits_are_lost_only_if_nothing_else_holds_them(git, stopped):
    git("branch", "merged")
    git("switch", "-c", "topic")
    git("commit", "--allow-empty", "-m", "Second")
    assert stopped("git reset --hard HEAD~1", "git checkout -B topic") == ["git reset --hard HEAD~1"]
    git("switch", "main")
    losing = ["git branch -D topic", "git checkout -B topic", "git branch -M topic", "git branch -f topic main"]
    assert stopped(*losing, "git branch -D merged", "git branch -D unknown", "git checkout -B new") == losing
    git("tag", "kept", "topic")
    assert stopped(*losing, "git tag -d kept") == []


def test_a_stash_is_work(git, project, stopped):
    (project / "notes.md").write_text("two\n")
    git("stash")
    assert stopped("git stash drop", "git stash pop") == ["git stash drop"]


def test_aborting_loses_resolved_conflicts(git, project, stopped):
    for branch in ("left", "right"):
        git("switch", "-c", branch, "main")
        (project / "notes.md").write_text(branch)
        git("commit", "-am", branch)
    git("merge", "left", check=False)
    assert stopped("git merge --abort") == []
    (project / "notes.md").write_text("both")
    git("add", "notes.md")
    assert stopped("git merge --abort") == ["git merge --abort"]


def test_some_things_always_ask(git, stopped):
    commands = ["git push --force", "git push --force-with-lease", "rm -rf .git", "rm .env", "rm -rf ."]
    assert stopped(*commands) == commands


def test_looking_runs_none_of_the_repositorys_programs(git, project, stopped):
    marker = project.parent / "ran"
    for setting in ("core.fsmonitor", "filter.x.clean", "diff.external"):
        git("config", setting, f"touch {marker}")
    (project / ".git/info/attributes").write_text("* filter=x\n")
    (project / "notes.md").write_text("two\n")
    assert stopped("git reset --hard") == ["git reset --hard"]
    assert not marker.exists()


def test_the_home_and_the_project_are_never_temporary(home, project, stopped):
    assert str(project).startswith(("/tmp", "/var", "/private"))
    commands = [f"rm -rf {home}/work", f"rm -rf {project}", f"rm -rf {project.parent}", "rm -rf ../other"]
    assert stopped(*commands, "rm -rf /tmp/job-17", "rm -rf build") == commands


def test_links_are_followed(home, project, stopped):
    (home / ".ssh").mkdir()
    (home / ".ssh/id_rsa").touch()
    (project / "notes.txt").symlink_to(home / ".ssh/id_rsa")
    (project / "build").symlink_to(home)
    assert stopped("cat notes.txt", "rm -rf build/", "rm notes.txt", "rm build") == ["cat notes.txt", "rm -rf build/"]
