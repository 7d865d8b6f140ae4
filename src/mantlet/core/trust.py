"""Which of a repository's settings a person has allowed to loosen their own. Trust is bound to the content."""

from pathlib import Path

from mantlet.state.store import Store


class Trust:
    def __init__(self, store: Store, project: Path) -> None:
        # An owner of its own, so that neither retention nor forgetting the project's values touches it.
        self._granted = store.shelf(f"trust {project}", "granted")
        self._reported = store.shelf(f"trust {project}", "reported")
        self.asked: dict[tuple[str, str], bool] = {}
        """Each source and content that would loosen the settings in force, and whether it was trusted."""

    def covers(self, source: str, content: str) -> bool:
        trusted = self.asked[source, content] = self._is_granted(source, content)
        if trusted:
            return True
        # Options in a plugin's code reach only the engine that it starts, so `mantlet trust` hears of them this way.
        if not Path(source).is_absolute() and self._reported.get(source) != [source, content]:
            self._reported.put(source, [source, content])
        return False

    def has_changed(self) -> bool:
        return any(self._is_granted(*question) != trusted for question, trusted in self.asked.items())

    def waiting(self) -> dict[str, str]:
        return dict(self._reported.values()) | dict(question for question, trusted in self.asked.items() if not trusted)

    def grant(self, source: str, content: str) -> None:
        self._granted.put(f"{source}\n{content}")
        self._reported.remove(source)

    def revoke(self) -> None:
        self._granted.clear()

    def _is_granted(self, source: str, content: str) -> bool:
        return bool(self._granted.get(f"{source}\n{content}"))
