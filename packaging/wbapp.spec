# The PyInstaller bundle for each system. packaging/build wraps it into one file to download.
import re
import sys
from pathlib import Path

from PIL import Image
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules
from PySide6.QtGui import QImage

root, work = Path(SPECPATH).parent, Path(workpath)
sys.path[:0] = SPECPATH, str(root)
from notices import notices

from wbapp import __version__
from wbapp.photos.kinds import PHOTO_SUFFIXES

# Libraries' hooks take all that they might ever load.
UNUSED = re.compile(
    r"Qt6?(Qml|Quick|Network|Pdf|VirtualKeyboard|EglF)|PySide6/(Qt/)?translations/|opengl32sw"
    r"|plugins/(egldevice|generic|networkinformation|tls)|libq(eglfs|linuxfb|vnc|gtk3|vkkhr|pdf)"
    r"|opencv_videoio|cv2/data/|skimage/data/.*[^iy]$|torch/(include|bin/(?!torch_shm))|\.lib$"
)
# Linux's bundle is built in a conda environment, and takes these from there.
CONDA_LIBRARIES = Path(sys.prefix, "lib")
TORCHS_OWN = re.compile(r"lib(c10|shm|torch|torch_cpu|torch_python)\.so")
NOT_ON_EVERY_DESKTOP = re.compile(
    r"lib(ffi|ssl|crypto|lzma|expat|xcb-(cursor|icccm|image|keysyms|render-util|util))\.so"
)
# MKL chooses among these as it starts. start.py holds it to AVX2, which saves 270 MB.
MKL_KERNELS = [
    (str(path), ".")
    for path in CONDA_LIBRARIES.glob("libmkl_*.so.*")
    if re.match(r"libmkl_(vml_)?(def|cmpt|avx2)", path.name)
]

analysis = Analysis(
    [str(root / "packaging" / "start.py")],
    pathex=[str(root)],
    datas=[
        *((str(root / name), f"wbapp/{name}") for name in ("weights", "resources", "docs")),
        # The app finds its editors by their files, and copies their Lua.
        *collect_data_files("wbapp.editors", include_py_files=True),
    ],
    binaries=[
        # torchvision loads its operators by path.
        *collect_dynamic_libs("torchvision", search_patterns=["_C*.so", "_C*.pyd"]),
        *MKL_KERNELS,
    ],
    hiddenimports=[
        name for each in ("imagecodecs", "exiv2", "wbapp.editors") for name in collect_submodules(each)
    ],
    excludes=[
        *("wbapp.lab", "sklearn", "matplotlib", "mitsuba", "tkinter", "triton", "hf_xet"),
        *("pytest", "_pytest", "mypy", "hypothesis", "colour", "pip"),
    ],
    # These read their own source as they load.
    module_collection_mode={"timm": "pyz+py", "segmentation_models_pytorch": "pyz+py"},
)


def for_linux(entries):
    for name, source, kind in entries:
        path, is_the_systems = Path(name), source.startswith(("/lib/", "/usr/lib/"))
        if path.parent == Path("torch/lib") and TORCHS_OWN.fullmatch(path.name):
            yield name, f"../../{path.name}", "SYMLINK"  # Or there would be two of each.
        elif NOT_ON_EVERY_DESKTOP.match(name) and (CONDA_LIBRARIES / name).exists():
            yield name, str(CONDA_LIBRARIES / name), kind
        # Fonts, X11 and graphics drivers belong to the user's own system.
        elif not (is_the_systems and kind == "BINARY"):
            yield name, source, kind


binaries, datas = (
    [entry for entry in entries if not UNUSED.search(Path(entry[0]).as_posix())]
    for entries in (analysis.binaries, analysis.datas)
)
if sys.platform == "linux" and Path(sys.prefix, "conda-meta").is_dir():
    binaries, datas = list(for_linux(binaries)), list(for_linux(datas))
taken = {Path(source) for _, source, _ in (*binaries, *datas, *analysis.pure)}
(work / "NOTICES.txt").write_text(notices(taken), encoding="utf-8")
datas.append(("wbapp/NOTICES.txt", str(work / "NOTICES.txt"), "DATA"))

svg = (root / "resources" / "icon.svg").read_bytes()
QImage.fromData(svg.replace(b'"256"', b'"1024"')).save(str(picture := work / "icon.png"))
Image.open(picture).save(work / "icon.ico")
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, **options)


def windows_details():
    """What Explorer calls the program, in Open With and in its properties."""
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    texts = {"FileDescription": "wbapp", "ProductName": "wbapp", "ProductVersion": __version__}
    english = info.StringTable("040904B0", [info.StringStruct(*each) for each in texts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([english]), language]
    )


if sys.platform == "win32":
    look = {"icon": str(work / "icon.ico"), "version": windows_details()}
    programs = program("wbapp", **look), program("wbapp-window", console=False, **look)
else:
    programs = (program("wbapp", console=sys.platform != "darwin"),)
folder = COLLECT(*programs, binaries, datas, name="wbapp")

if sys.platform == "darwin":
    as_another_choice = {"CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate"}
    suffixes = sorted(suffix[1:] for suffix in PHOTO_SUFFIXES)
    kinds = [
        {"CFBundleTypeName": "Photo", "CFBundleTypeExtensions": suffixes},
        {"CFBundleTypeName": "Camera RAW", "LSItemContentTypes": ["public.camera-raw-image"]},
        {"CFBundleTypeName": "Folder", "LSItemContentTypes": ["public.folder"]},
    ]
    BUNDLE(
        folder,
        name="wbapp.app",
        icon=str(picture),
        bundle_identifier="org.wbapp.wbapp",
        version=__version__,
        info_plist={
            "CFBundleDocumentTypes": [kind | as_another_choice for kind in kinds],
            "CFBundleVersion": __version__,
            "LSApplicationCategoryType": "public.app-category.photography",
            "LSMinimumSystemVersion": "14.0",
            "NSHighResolutionCapable": True,
        },
    )
