import base64
import codecs
import struct
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.files import CAMERA, DAYLIGHT, TUNGSTEN, digests, write_dng
from wbapp.colour.lights import CameraLight
from wbapp.editors import NAMES as EDITORS
from wbapp.editors import editor_named
from wbapp.editors.balance import Balance
from wbapp.editors.darktable import sidecar as darktable
from wbapp.editors.lightroom import sidecar as lightroom
from wbapp.editors.rawtherapee import sidecar as rawtherapee
from wbapp.editors.rawtherapee.keyfile import KeyFile
from wbapp.editors.sidecar import Sidecar
from wbapp.errors import UserError
from wbapp.photos.photo import Facts

FACTS = Facts((1, 1), stated_camera=CAMERA)
BALANCE = Balance(Path("a.NEF"), TUNGSTEN, FACTS)
NAMES = {
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "darktable": "http://darktable.sf.net/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
}


def xmp(attributes="", body=""):
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMES.items())
    return (
        f'<?xpacket begin="\ufeff" id="x"?><x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {declared}>'
        f'<rdf:Description rdf:about="" {attributes}>{body}</rdf:Description>'
        '</rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def find(content, path):
    return etree.fromstring(content).xpath(path, namespaces=NAMES)


def step(number, operation, params="00"):
    fields = {
        "num": number,
        "operation": operation,
        "enabled": 1,
        "params": params,
        "multi_priority": 0,
    }
    return "<rdf:li " + " ".join(f'darktable:{k}="{v}"' for k, v in fields.items()) + "/>"


def history(end, *steps, more=""):
    attributes = (
        'darktable:xmp_version="5" darktable:auto_presets_applied="1" '
        f'darktable:history_end="{end}"'
    )
    return xmp(
        attributes,
        f"<darktable:history><rdf:Seq>{''.join(steps)}</rdf:Seq></darktable:history>{more}",
    )


def test_lightrooms_other_settings_and_snapshots_are_kept():
    nested = '<crs:Look><rdf:Description crs:Temperature="9000"/></crs:Look><crs:Tint>+5</crs:Tint>'
    merged = lightroom.merge(
        xmp('crs:Exposure2012="+0.50" crs:Temperature="5000"', nested), BALANCE
    )
    assert find(merged, "//@crs:Temperature") == ["2850", "9000"]
    assert find(merged, "//crs:Tint/text() | //@crs:Tint") == ["0"]
    assert find(merged, "//@crs:Exposure2012 | //@crs:WhiteBalance") == ["+0.50", "Custom"]
    assert b"xpacket end" in merged


@given(
    st.text(
        st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"], include_characters="\n\t")
    )
)
def test_a_users_text_in_a_sidecar_stays_that_text(text):
    tree = etree.fromstring(xmp())
    tree[0][0].set("title", text)
    for editor in (lightroom, darktable):
        assert find(editor.merge(etree.tostring(tree), BALANCE), "//@title") == [text]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_xmp_as_text_editors_save_it(encoding):
    saved = xmp('crs:Title="Été"').decode().encode(encoding)
    assert lightroom.merge(saved, BALANCE) == lightroom.merge(xmp('crs:Title="Été"'), BALANCE)


def test_darktable_gets_a_new_step_and_keeps_undone_ones_and_their_masks():
    masks = (
        "<darktable:masks_history><rdf:Seq>"
        '<rdf:li darktable:mask_num="1"/><rdf:li darktable:mask_num="2"/>'
    )
    steps = step(0, "temperature", "00" * 16), step(1, "exposure"), step(2, "retouch")
    merged = darktable.merge(
        history(2, *steps, more=masks + "</rdf:Seq></darktable:masks_history>"), BALANCE
    )
    assert find(merged, "//@darktable:operation") == [
        "temperature",
        "exposure",
        "temperature",
        "retouch",
    ]
    assert find(merged, "//@darktable:num") == ["0", "1", "2", "3"]
    assert find(merged, "//@darktable:history_end | //@darktable:mask_num") == ["3", "1", "3"]
    gains = struct.unpack("<4f", bytes.fromhex(find(merged, "//@darktable:params")[2]))
    assert gains[:3] == pytest.approx([1 / value for value in TUNGSTEN])


def test_darktables_channel_mixer_is_kept_without_its_light():
    params = bytes(range(160))
    packed = "gz02" + base64.b64encode(zlib.compress(params)).decode()
    merged = darktable.merge(history(1, step(0, "channelmixerrgb", packed)), BALANCE)
    former, _, new = find(merged, "//@darktable:params")
    assert former == packed
    changed = {index for index, byte in enumerate(bytes.fromhex(new)) if byte != params[index]}
    assert {120, 136, 140} < changed <= {*range(120, 124), *range(136, 148)}


words = st.text("abcXYZ 19;é", min_size=1).map(str.strip).filter(bool)


@given(
    st.dictionaries(words, st.dictionaries(words, words, max_size=3), max_size=4),
    st.booleans(),
    st.booleans(),
)
def test_every_line_of_a_pp3_is_kept(sections, windows, marked):
    lines = ["# mine"]
    for name, values in {**sections, "White Balance": {"TemperatureBias": "0.1"}}.items():
        lines += [f"[{name}]", *(f"{key}={value}" for key, value in values.items()), ""]
    content = codecs.BOM_UTF8 * marked + ("\r\n" if windows else "\n").join(lines).encode()
    merged = rawtherapee.merge(content, BALANCE)
    assert merged.decode().splitlines()[: len(lines) - 1] == lines[:-1]
    assert KeyFile(merged).get("White Balance", "Setting") == "Custom"


def test_a_new_pp3_starts_from_the_users_default_profile(tmp_path, monkeypatch):
    monkeypatch.setenv("RT_SETTINGS", str(tmp_path))
    (tmp_path / "options").write_text("[Profiles]\nRawDefault=${U}/My look\n")
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles/My look.pp3").write_text("[Exposure]\nContrast=33\n")
    assert KeyFile(rawtherapee.merge(None, BALANCE)).get("Exposure", "Contrast") == "33"


@pytest.mark.parametrize("editor", EDITORS)
@given(data=st.data())
def test_a_mangled_sidecar_is_merged_or_refused_and_nothing_else(editor, data):
    merge = editor_named(editor).merge
    content = bytearray(merge(None, Balance(Path("a.NEF"), DAYLIGHT, FACTS)))
    start = data.draw(st.integers(0, len(content)))
    content[start : start + data.draw(st.integers(0, 30))] = data.draw(st.binary(max_size=4))
    try:
        merged = merge(bytes(content), BALANCE)
    except UserError:
        return
    assert merge(merged, BALANCE) == merged


@pytest.mark.parametrize("editor", EDITORS)
def test_the_users_sidecar_is_recoverable_and_the_apps_own_are_not_kept(tmp_path, editor):
    first, second = (Balance(tmp_path / "a.NEF", light, FACTS) for light in (DAYLIGHT, TUNGSTEN))
    sidecar = Sidecar(editor, first)
    assert [sidecar.write(each) for each in (first, second, second)] == [True, True, False]
    assert not list(tmp_path.glob("*.bak*"))
    theirs = sidecar.path.read_bytes() + b"\n"
    if editor != "rawtherapee":  # Each program lays XML out in its own way.
        theirs = b'<?xml version="1.0"?>\n' + theirs
    else:
        theirs = theirs.replace(b"[wbapp]", b"[Crop]\nEnabled=true\n[wbapp]")
    sidecar.path.write_bytes(theirs)
    assert [sidecar.write(each) for each in (second, first, second)] == [False, True, True]
    assert {each.name: each.read_bytes() for each in tmp_path.glob("*.bak*")} == {
        f"{sidecar.path.name}.bak": theirs
    }


@pytest.mark.parametrize("editor", EDITORS)
@pytest.mark.parametrize(
    "content", [b"<x:xmpmeta", b"\0" * 99, b"<!DOCTYPE a [<!ENTITY e 'x'>]><a/>"]
)
def test_a_sidecar_that_cannot_be_parsed_is_left_alone(tmp_path, editor, content):
    balance = Balance(tmp_path / "a.NEF", TUNGSTEN, FACTS)
    (tmp_path / editor_named(editor).sidecar_name(balance)).write_bytes(content)
    before = digests(tmp_path)
    with pytest.raises(UserError, match="left alone"):
        Sidecar(editor, balance).write(balance)
    assert digests(tmp_path) == before


def test_two_raws_of_one_name_do_not_share_lightrooms_sidecar():
    with pytest.raises(UserError, match="belongs to the NEF"):
        lightroom.merge(lightroom.merge(None, BALANCE), Balance(Path("a.cr2"), DAYLIGHT, FACTS))


def test_a_light_beyond_an_editors_range_is_refused():
    for editor in (lightroom, rawtherapee):
        with pytest.raises(UserError, match="beyond"):
            editor.merge(None, Balance(Path("a.nef"), CameraLight((0.03, 1, 3)), FACTS))


@pytest.mark.parametrize("editor", ["lightroom", "rawtherapee"])
def test_data_balanced_in_the_camera_gets_no_made_up_kelvin(wbapp, tmp_path, editor):
    source = write_dng(tmp_path / "a.nef", light=(1, 1, 1), as_shot=(1, 1, 1))
    assert "no kelvin" in wbapp("sidecar", source, "--for", editor, "--method", "as-shot").out
    assert [Path(name).parent.name for name in sorted(digests(tmp_path))] == ["", "balanced"]
