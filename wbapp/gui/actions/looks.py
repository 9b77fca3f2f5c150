"""Learning a look in the window, and choosing one from a file."""

from contextlib import suppress
from pathlib import Path

from wbapp.atomic import write_whole
from wbapp.errors import UserError
from wbapp.gui.actions.parts import Parts
from wbapp.gui.threads import Latest
from wbapp.resolving.look import Look, is_look, read_look
from wbapp.shoot import learning


class Looks:
    def __init__(self, parts: Parts) -> None:
        self._workspace, self._editing = parts.workspace, parts.editing
        self._worker = Latest("looks", parts.workspace.said.emit)
        remembered = [Path(name) for name in self._workspace.settings.looks]
        self._worker.submit(lambda: _readable(remembered), self._editing.offer_looks)

    def stop(self) -> None:
        self._worker.close()

    def learn(self, path: Path) -> None:
        photos = learning.candidates(self._workspace.shoot)

        def work() -> learning.Lesson:
            if path.exists() and not is_look(path):
                raise UserError(f"{path} is not one of wbapp's looks, so it is not replaced")
            lesson = learning.learn(path.stem, photos)
            write_whole(path, lesson.look.to_bytes(), replace=True)
            return lesson

        def then(lesson: learning.Lesson) -> None:
            self._remember(path, lesson.look)
            self._workspace.said.emit(" ".join([*lesson.sentences, "Choose it under Look."]))

        self._worker.submit(work, then)

    def use(self, path: Path) -> None:
        def then(look: Look) -> None:
            self._remember(path, look)
            self._editing.set_look(look)

        self._worker.submit(lambda: read_look(path), then)

    def _remember(self, path: Path, look: Look) -> None:
        settings = self._workspace.settings
        settings.looks = list(dict.fromkeys([*settings.looks, str(path)]))
        self._editing.offer_looks([look])


def _readable(paths: list[Path]) -> list[Look]:
    looks = []
    for path in paths:
        with suppress(UserError):  # The photos that use it hold a copy.
            looks.append(read_look(path))
    return looks
