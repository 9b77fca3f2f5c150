"""Every action: its title, shortcut and help, what it does, and when it can."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QKeySequence

from wbapp.gui.actions.commands import Commands
from wbapp.gui.actions.parts import Parts
from wbapp.networks.catalogue import Weights
from wbapp.resolving.decision import Decision
from wbapp.shoot.answers import COUNT
from wbapp.system.bundled import NOTICES

Key = QKeySequence.StandardKey


@dataclass(frozen=True)
class Item:
    name: str
    title: str
    run: Callable[..., object]
    keys: Sequence[str | Key] = ()
    tip: str = ""
    when: Callable[[], object] = lambda: True
    checked: Callable[[], object] | None = None
    """Given for switches, whose `run` takes the new state."""
    short: str = ""


# No key that Lightroom's users press by habit makes an edit here.
def action_table(parts: Parts, ask: Commands) -> dict[str, list[Item | None]]:
    workspace, editing = parts.workspace, parts.editing
    picture, display, kept = parts.picture, parts.display, parts.workspace.settings

    def has_photo() -> object:
        return workspace.loaded

    def has_edit() -> object:
        return editing.edit

    def has_many() -> object:
        return len(workspace.shoot) > 1

    def can_deliver() -> object:
        return workspace.entries and not parts.deliveries.busy

    def comparison(name: str, title: str, key: str, short: str) -> Item:
        return Item(name, title, lambda _: picture.set_comparison(name), [key], "", has_photo,
                    lambda: picture.comparison == name, short)  # fmt: skip

    def tool(
        name: str, kind: str, title: str, key: str, tip: str, when: Callable[[], object]
    ) -> Item:
        def use(wanted: bool) -> None:
            picture.set_tool(kind if wanted else None)
            editing.changed.emit()

        short = {"skin": "Skin", "pick": "Grey"}.get(kind) or title.replace("&", "").split()[0]
        return Item(name, title, use, [key], tip, when, lambda: picture.tool == kind, short)

    def is_mixed() -> object:
        return workspace.current and workspace.current.mixture

    def mode(name: str, title: str, tip: str) -> Item:
        return Item(f"mixed_{name}", title, lambda _: editing.set_mixed(name), [], tip, has_edit,
                    lambda: decision().mixed == name)  # fmt: skip

    def sync() -> None:
        if source := parts.reference.entry or workspace.current:
            editing.sync(source)

    def answer(number: int) -> Item:
        return Item(f"answer_{number}", f"Choose Answer &{number}",
                    lambda: parts.page.choose(number - 1), [str(number)], "",
                    lambda: parts.review.is_under_way)  # fmt: skip

    def show_faces(wanted: bool) -> None:
        parts.grid.show_as("Faces" if wanted else "After")
        parts.views.setCurrentIndex(1)

    def decision() -> Decision:
        return workspace.current.decision if workspace.current else Decision()

    # fmt: off
    return {
        "&File": [
            Item("open_photos", "&Open Photos…", ask.open_photos, [Key.Open], short="Open"),
            Item("open_folder", "Open &Folder…", ask.open_folder, ["Ctrl+Shift+O"], short="Folder"),
            Item("subfolders", "Include Su&bfolders", lambda on: setattr(kept, "subfolders", on),
                 tip="For the next folder that is opened", checked=lambda: kept.subfolders),
            None,
            Item("export", "&Export…", ask.export, ["Ctrl+E"], "Write corrected copies",
                 can_deliver),
            Item("sidecars", "Write &Sidecars…", ask.write_sidecars, ["Ctrl+Shift+E"],
                 "Hand the white balance to your own editor", can_deliver, short="Sidecars"),
            Item("plug_in", "&Install a Plug-in…", ask.install_plug_in, [],
                 "Balance photos from inside Lightroom or darktable"),
            Item("report", "Save &Report…", ask.save_report, [], "Every light, as CSV",
                 can_deliver),
            Item("save_plot", "Save &Plot…", ask.save_plot, when=has_photo),
            None,
            Item("quit", "&Quit", parts.window.close, [Key.Quit, "Ctrl+Q"]),
        ],
        "&Edit": [
            Item("undo", "&Undo", editing.undo, [Key.Undo],
                 when=lambda: workspace.shoot.history.done),
            Item("redo", "&Redo", editing.redo, [Key.Redo, "Ctrl+Y"],
                 when=lambda: workspace.shoot.history.undone),
            Item("reset", "Re&set", editing.reset, ["Ctrl+Shift+R"], "Go back to the estimate",
                 has_edit),
            None,
            tool("picker", "pick", "Pic&k", "W", "Click or drag over something grey", has_edit),
            tool("skin_picker", "skin", "Pick Sk&in", "Shift+F",
                 "Click or drag over a cheek, to balance on that face", has_edit),
            Item("cooler", "Coo&ler", lambda: editing.nudge(-4, 0), ["Alt+Left"],
                 when=has_edit),
            Item("warmer", "&Warmer", lambda: editing.nudge(4, 0), ["Alt+Right"],
                 when=has_edit),
            Item("greener", "&Greener", lambda: editing.nudge(0, -2), ["Alt+Down"],
                 when=has_edit),
            Item("pinker", "Pink&er", lambda: editing.nudge(0, 2), ["Alt+Up"],
                 when=has_edit),
            None,
            Item("sync", "S&ync", sync, ["Ctrl+Shift+S"],
                 "Make the selected photos look like this one, or like the pinned one",
                 lambda: parts.reference.entry or (has_edit() and len(workspace.selection) > 1)),
            None,
            Item("select_scene", "Select the Sce&ne", workspace.select_scene, ["Ctrl+Shift+A"],
                 when=has_many),
            Item("select_all", "Select &All", lambda: workspace.select(set(workspace.entries)),
                 [Key.SelectAll], when=has_many),
        ],
        "&Lights": [
            mode("auto", "Mixed Light Where &Sure", "Even the light out where it is clearly mixed"),
            mode("on", "&Mixed Light", "Look for several lights, however unsure"),
            mode("off", "&One Light", "Give the whole photo one balance"),
            None,
            tool("add_light", "add", "&Add a Light", "Shift+W",
                 "Pick something grey that is under another light", has_edit),
            Item("remove_light", "&Remove the Chosen Light", editing.remove_light, [],
                 "What it lit goes to the light most like it", is_mixed, short="Remove"),
            Item("next_light", "Choose the &Next Light",
                 lambda: editing.choose_light((editing.chosen + 1) % len(editing.lights)), ["L"],
                 when=is_mixed),
            tool("brush", "brush", "&Brush", "K",
                 "Paint where the chosen light falls. The wheel sets the size", is_mixed),
        ],
        "&View": [
            Item("grid", "&Grid", lambda on: parts.views.setCurrentIndex(int(on)), ["G"],
                 "The whole shoot, by scene", has_many, parts.views.currentIndex),
            Item("faces", "Fac&es", show_faces, ["F"], "Each scene's faces, before and after",
                 has_many, lambda: parts.views.currentIndex() and parts.grid.shows == "Faces"),
            Item("pin", "&Pin as Reference", parts.reference.pin, ["P"],
                 "Keep this photo beside the others",
                 lambda: parts.reference.entry or (has_photo() and has_many()),
                 lambda: parts.reference.entry, "Pin"),
            None,
            comparison("split", "&Split", "S", "Split"),
            comparison("side", "Side b&y Side", "Y", "Side by side"),
            comparison("after", "&After Only", "D", "After"),
            Item("before", "&Before, While Held", picture.hold_before, ["B", "\\"], when=has_photo),
            None,
            Item("fit", "&Fit", lambda: picture.zoom_to(None), ["Ctrl+0"], when=has_photo),
            Item("actual", "&100%", lambda: picture.zoom_to(1.0), ["Ctrl+1"], when=has_photo),
            Item("zoom_in", "Zoom &In", lambda: picture.zoom_by(1.5), [Key.ZoomIn, "Ctrl+="],
                 when=has_photo),
            Item("zoom_out", "Zoom &Out", lambda: picture.zoom_by(1 / 1.5), [Key.ZoomOut],
                 when=has_photo),
            None,
            Item("clipping", "&Clipping", display.set_clipping, ["J"],
                 "Show blown highlights in red and blocked shadows in blue", has_photo,
                 lambda: display.show_clipping),
            None,
            Item("plot_large", "En&large the Plot", parts.panel.enlarge, ["E"], when=has_photo,
                 checked=lambda: parts.panel.is_enlarged),
            Item("plot_in", "Zoom Plot I&n", lambda: parts.shown_plot.box.scaleBy((0.7, 0.7)),
                 ["]"], when=has_photo),
            Item("plot_out", "Zoom Plot Ou&t", lambda: parts.shown_plot.box.scaleBy((1.4, 1.4)),
                 ["["], when=has_photo),
            Item("plot_reset", "&Reset Plot", lambda: parts.shown_plot.reset_view(), ["R"],
                 "The wheel zooms the plot, and the right button pans it", has_photo,
                 short="Reset view"),
        ],
        "&Shoot": [
            Item("next", "&Next Photo", lambda: workspace.step(1), ["Right"], when=has_many),
            Item("previous", "&Previous Photo", lambda: workspace.step(-1), ["Left"],
                 when=has_many),
            None,
            Item("review", "Re&view the Next Light", parts.review.go_on, ["N"],
                 "Go through the doubtful lights, those first that settle the most", has_many,
                 short="Review"),
            *map(answer, range(1, COUNT + 1)),
            Item("accept", "&Accept", editing.accept, ["A"],
                 "Keep this photo as it looks now, and go to the next", has_edit),
            Item("by_doubt", "Sort by &Doubt", workspace.sort_by_doubt, ["Ctrl+D"], when=has_many,
                 checked=lambda: workspace.arrangement.by_doubt),
            None,
            Item("split_scene", "&Split the Scene Here", editing.split_scene, ["Alt+K"],
                 "Begin a new scene with this photo",
                 lambda: workspace.current and workspace.current.scene),
            Item("merge_scenes", "&Merge the Selected Scenes", editing.merge_scenes, ["Alt+J"],
                 when=lambda: len(workspace.selection) > 1),
            Item("release_scenes", "Divide A&utomatically Again", editing.release_scenes,
                 when=lambda: decision().scene),
            Item("forget_culled", "Forget the Fixes of Absent Ph&otos", editing.forget_culled, [],
                 "A fix goes on leading its scene after its photo has been deleted or moved",
                 lambda: workspace.shoot.culled),
            None,
            Item("match", "&Find Scenes Without Capture Times", editing.set_series, [],
                 "Group the selected photos by their order and light",
                 lambda: has_many() and workspace.method.has_clusters, lambda: decision().series),
            Item("smooth", "Smooth a &Time-lapse", editing.set_smoothing, [],
                 "Even the selected photos' light out over time", has_many,
                 lambda: decision().smooth),
            None,
            Item("learn", "Lea&rn a Look…", ask.learn_look, [],
                 "From the white balances that you chose, here or in your editor",
                 lambda: has_many() and not workspace.waiting),
            Item("add_to_look", "A&dd These Fixes to My Look", ask.looks.add_fixes, [],
                 "Teach the balances that you set in this shoot to the look that you last used",
                 lambda: ask.looks.file_to_add_to),
            Item("use_look", "Use a Look from a F&ile…", ask.choose_look, when=has_edit),
        ],
        "&Advanced": [
            Item("compare", "Plot Other Met&hods", workspace.set_comparing, ["O"], when=has_photo,
                 checked=lambda: workspace.compare_methods),
            Item("mask", "Show the Mas&k", display.set_mask, ["M"], "What the semantic method sees",
                 lambda: has_photo() and workspace.method.uses_mask, lambda: display.show_mask),
            None,
            Item("own_mask", "Use Own &Mask…", ask.choose_mask, when=has_photo),
            Item("weights", "Use Own &Weights…", ask.choose_weights),
            Item("shipped", "Use &Shipped Weights", lambda: editing.use_weights(Weights()),
                 when=lambda: workspace.shoot.weights.own or kept.weights),
            None,
            Item("profile", "Choose Monitor &Profile…", ask.choose_profile),
            Item("system_profile", "Use S&ystem Profile", lambda: ask.use_profile(None),
                 when=lambda: kept.monitor_profile),
        ],
        "&Help": [
            Item("guide", "&Guide", ask.manual.show_guide, ["F1"]),
            Item("keys", "&Keys", ask.manual.show_keys, ["?"]),
            *[Item("notices", "&Licences", ask.manual.show_notices)] * NOTICES.exists(),
            Item("about", "&About wbapp", ask.about),
        ],
    }
    # fmt: on
