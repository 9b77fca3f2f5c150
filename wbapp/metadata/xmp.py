"""Edits an XMP file in place, keeping whatever it is not told to change."""

from lxml import etree

from wbapp.errors import UserError

Element = etree._Element

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_ANY_LANGUAGE = {"{http://www.w3.org/XML/1998/namespace}lang": "x-default"}
_EMPTY = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{RDF[1:-1]}">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>""".encode()


def namespace(prefix: str, uri: str) -> str:
    etree.register_namespace(prefix, uri)
    return f"{{{uri}}}"


DC = namespace("dc", "http://purl.org/dc/elements/1.1/")
EXIF = namespace("exif", "http://ns.adobe.com/exif/1.0/")
XMP = namespace("xmp", "http://ns.adobe.com/xap/1.0/")
WBAPP = namespace("wbapp", "urn:wbapp:export/")


class Xmp:
    def __init__(self, content: bytes | None) -> None:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
        try:
            self._tree = etree.fromstring((content or _EMPTY).lstrip(), parser).getroottree()
        except etree.XMLSyntaxError as error:
            raise UserError(f"it is not valid XML (line {error.lineno})") from error
        rdf = next(self._tree.iter(f"{RDF}RDF"), None)
        if rdf is None or self._tree.docinfo.doctype:  # type: ignore[union-attr]
            raise UserError("it is not XMP")
        # Not those nested deeper: Lightroom's snapshots and masks have white balances of their own.
        self._descriptions = rdf.findall(f"{RDF}Description") or [
            etree.SubElement(rdf, f"{RDF}Description", {f"{RDF}about": ""})
        ]

    def _holder(self, name: str) -> Element:
        holders = (each for each in self._descriptions if get(each, name) is not None)
        return next(holders, self._descriptions[0])

    def __getitem__(self, name: str) -> str | None:
        return get(self._holder(name), name)

    def __setitem__(self, name: str, value: object) -> None:
        put(self._holder(name), name, value)

    def text(self, name: str) -> list[str]:
        """Return a property's words, be it a value or a list."""
        child = self._holder(name).find(name)
        parts = [self[name] or ""] if child is None else map(str, child.itertext())
        return [part.strip() for part in parts if part.strip()]

    def remove(self, name: str) -> None:
        for each in self._descriptions:
            each.attrib.pop(name, "")
            for child in each.findall(name):
                each.remove(child)

    def items(self, name: str, kind: str = "Seq", *, create: bool = False) -> Element | None:
        holder = self._holder(name)
        found = holder.find(f"{name}/{RDF}{kind}")
        if found is None and create:
            if get(holder, name) is not None:
                raise UserError(
                    f"its {etree.QName(name).localname} is in a form that is not understood"
                )
            return etree.SubElement(etree.SubElement(holder, name), f"{RDF}{kind}")
        return found

    def put_items(self, name: str, kind: str, values: list[str]) -> None:
        self.remove(name)
        listed = etree.SubElement(etree.SubElement(self._descriptions[0], name), f"{RDF}{kind}")
        for value in values[:1] if kind == "Alt" else values:
            etree.SubElement(
                listed, f"{RDF}li", _ANY_LANGUAGE if kind == "Alt" else {}
            ).text = value

    def to_bytes(self) -> bytes:
        return etree.tostring(self._tree, encoding="utf-8") + b"\n"


def _fields(element: Element) -> Element:
    """A list item may hold its fields itself, or in a description."""
    inner = element.find(f"{RDF}Description")
    return element if inner is None else inner


def get(element: Element, name: str) -> str | None:
    """XMP lets a writer choose between an attribute and a child element."""
    return _fields(element).get(name, _fields(element).findtext(name))


def put(element: Element, name: str, value: object) -> None:
    if (child := _fields(element).find(name)) is not None:
        child.text = str(value)
    else:
        _fields(element).set(name, str(value))
