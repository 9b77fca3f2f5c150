"""RawTherapee's `[Section]` and `key=value` files, edited by line so that the rest is untouched."""

import codecs

from wbapp.errors import UserError


class KeyFile:
    def __init__(self, content: bytes) -> None:
        self._newline = b"\r\n" if b"\r\n" in content else b"\n"
        self._lines = content.removeprefix(codecs.BOM_UTF8).splitlines()
        self._index()

    def _index(self) -> list[tuple[bytes, bytes | None, int]]:
        """Return the section, key and line number of each heading and each setting."""
        entries: list[tuple[bytes, bytes | None, int]] = []
        for number, line in enumerate(map(bytes.strip, self._lines)):
            if line.startswith(b"[") and line.endswith(b"]"):
                entries.append((line[1:-1], None, number))
            elif line and not line.startswith(b"#"):
                if not entries or b"=" not in line[1:] or b"\0" in line:
                    raise UserError(f"line {number + 1} is not a setting")
                entries.append((entries[-1][0], line.partition(b"=")[0].strip(), number))
        return entries

    def _find(self, section: str, key: str | None = None) -> list[int]:
        own = [(name, number) for group, name, number in self._index() if group == section.encode()]
        return [number for name, number in own if key is None or name == key.encode()]

    def get(self, section: str, key: str) -> str:
        values = [self._lines[number].partition(b"=")[2] for number in self._find(section, key)]
        return values[-1].strip().decode(errors="replace") if values else ""

    def put(self, section: str, values: dict[str, str]) -> None:
        if not self._find(section):
            self._lines += [b""] * bool(self._lines) + [f"[{section}]".encode()]
        for key, value in values.items():
            line, found = f"{key}={value}".encode(), self._find(section, key)
            for number in found:
                self._lines[number] = line
            if not found:
                self._lines.insert(self._find(section)[-1] + 1, line)

    def to_bytes(self) -> bytes:
        return self._newline.join([*self._lines, b""])
