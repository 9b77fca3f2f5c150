"""The list of steps in a darktable sidecar."""

import base64
import copy
import zlib

from lxml import etree

from wbapp.errors import UserError
from wbapp.metadata.xmp import RDF, Element, Xmp, get, namespace, put

DT = namespace("darktable", "http://darktable.sf.net/")
_AUTOMATIC_ORIENTATION = "flip", "ffffffff"


def _field(item: Element, name: str) -> str:
    return get(item, f"{DT}{name}") or ""


class History:
    """Only the first instance of a module is touched. Further ones are the user's local work."""

    def __init__(self, xmp: Xmp, *, rendered: bool) -> None:
        if xmp[f"{DT}history_params"] is not None:
            raise UserError("it is from darktable 1 or 2.0; open the photo in darktable first")
        if xmp[f"{DT}xmp_version"] is None:
            # With its presets yet to be applied, darktable puts the user's look beneath our steps.
            new = {"xmp_version": 4, "raw_params": 0, "auto_presets_applied": 0}
            for name, value in {**new, "iop_order_version": 3 if rendered else 2}.items():
                xmp[f"{DT}{name}"] = value
        listed = xmp.items(f"{DT}history", create=True)
        assert listed is not None
        self._xmp, self._list, self._items = xmp, listed, listed.findall(f"{RDF}li")
        end = int(xmp[f"{DT}history_end"] or -1)
        self._end = len(self._items) if end < 0 else min(end, len(self._items))
        steps = self._items[: self._end]
        self._done = [item for item in steps if _field(item, "multi_priority") == "0"]
        self._current = {_field(item, "operation"): item for item in self._done}
        self.added: list[Element] = []
        self.awaits_presets = xmp[f"{DT}auto_presets_applied"] != "1"

    def has(self, operation: str) -> bool:
        return operation in self._current

    def was_changed(self, operation: str) -> bool:
        """Say if it has other settings than it first had. A compressed history does not tell."""
        own = (item for item in self._done if _field(item, "operation") == operation)
        return len({(_field(item, "enabled"), _field(item, "params")) for item in own}) > 1

    def is_among_presets(self, operation: str) -> bool:
        """The steps that darktable gives a new photo end with its automatic orientation."""
        later = self._done[self._done.index(self._current[operation]) :]
        steps = ((_field(item, "operation"), _field(item, "params")) for item in later)
        return _AUTOMATIC_ORIENTATION in steps

    def version(self, operation: str) -> int:
        return int(_field(self._current[operation], "modversion") or 0)

    def params(self, operation: str) -> bytes | None:
        """Return a module's settings, if it is on."""
        item = self._current.get(operation)
        if item is None or _field(item, "enabled") != "1":
            return None
        # Long values are "gz", two digits, and zlib in base 64.
        if (text := _field(item, "params")).startswith("gz"):
            return zlib.decompress(base64.b64decode(text[4:]))
        return bytes.fromhex(text)

    def set(self, operation: str, version: int, params: bytes, *, enabled: bool = True) -> None:
        if self.has(operation) and self.params(operation) == (params if enabled else None):
            return
        fields = {"num": 0, "operation": operation, "enabled": int(enabled), "modversion": version}
        fields |= {"params": params.hex(), "multi_name": "", "multi_priority": 0}
        attributes = {f"{DT}{name}": str(value) for name, value in fields.items()}
        self.added.append(etree.Element(f"{RDF}li", attributes))

    def amend(self, operation: str, params: bytes) -> None:
        """Change a module's settings, and keep its blending and masks."""
        if params != self.params(operation):
            self.added.append(step := copy.deepcopy(self._current[operation]))
            put(step, f"{DT}params", params.hex())

    def finish(self) -> None:
        """Steps that the user has undone stay after ours, where they can be redone."""
        items, end, added = self._items, self._end, self.added
        position = self._list.index(items[end]) if end < len(items) else len(self._list)
        self._list[position:position] = added
        for number, item in enumerate(self._list.findall(f"{RDF}li")):
            put(item, f"{DT}num", number)
        masks = self._xmp.items(f"{DT}masks_history")
        for mask in [] if masks is None else masks.findall(f"{RDF}li"):
            if (number := int(_field(mask, "mask_num") or 0)) >= end:
                put(mask, f"{DT}mask_num", number + len(added))
        self._xmp[f"{DT}history_end"] = end + len(added)
