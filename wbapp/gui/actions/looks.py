"""Learning a look in the window, and choosing one from a file."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from wbapp.errors import UserError
from wbapp.gui.actions.parts import Parts
from wbapp.gui.threads import Latest
from wbapp.resolving.look import Look
from wbapp.shoot import learning
from wbapp.shoot.learned_looks import LearnedLook
from wbapp.shoot.look_files import is_look, read_look
from wbapp.system.atomic import write_whole


class Looks:
    def __init__(self, parts: Parts) -> None:
        self._workspace, self._editing = parts.workspace, parts.editing
        self._worker = Latest("looks", parts.workspace.said.emit)
        self._files: dict[str, Path] = {}
        """Of the looks that can be added to, by name."""
        remembered = [Path(name) for name in self._workspace.settings.looks]
        self._worker.submit(lambda: _readable(remembered), self._offer)

    def stop(self) -> None:
        self._worker.close()

    def learn(self, path: Path) -> None:
        def new() -> LearnedLook:
            if path.exists() and not is_look(path):
                raise UserError(f"{path} is not one of wbapp's looks, so it is not replaced")
            return LearnedLook(path.stem)

        self._teach(path, new)

    @property
    def file_to_add_to(self) -> Path | None:
        """That of the look on screen, or else of the one that was last learned or chosen."""
        current = self._workspace.current
        look = current.decision.look if current else None
        return self._files.get(look.name if look else "") or next(
            reversed(self._files.values()), None
        )

    def add_fixes(self) -> None:
        if path := self.file_to_add_to:
            self._teach(path, lambda: LearnedLook.read(path))

    def _teach(self, path: Path, start: Callable[[], LearnedLook]) -> None:
        photos = learning.candidates(self._workspace.shoot)

        def work() -> tuple[Look, list[str]]:
            learned, sentences = learning.learn(start(), photos)
            write_whole(path, learned.to_bytes(), replace=True)
            return learned.look, sentences

        def then(found: tuple[Look, list[str]]) -> None:
            self._remember(path, found[0])
            self._workspace.said.emit(" ".join([*found[1], "Choose it under Look."]))

        self._worker.submit(work, then)

    def use(self, path: Path) -> None:
        def then(look: Look) -> None:
            self._remember(path, look)
            self._editing.set_look(look)

        self._worker.submit(lambda: read_look(path), then)

    def _remember(self, path: Path, look: Look) -> None:
        settings = self._workspace.settings
        settings.looks = [*(each for each in settings.looks if each != str(path)), str(path)]
        self._offer({path: look})

    def _offer(self, looks: dict[Path, Look]) -> None:
        for path, look in looks.items():
            self._files.pop(look.name, None)
            self._files |= {look.name: path} if look.is_learned else {}
        self._editing.offer_looks(list(looks.values()))
        self._editing.changed.emit()


def _readable(paths: list[Path]) -> dict[Path, Look]:
    looks = {}
    for path in paths:
        with suppress(UserError):  # The photos that use it hold a copy.
            looks[path] = read_look(path)
    return looks
