"""Which files are photos, going by their names."""

RAW_SUFFIXES = frozenset(
    ".3fr .ari .arq .arw .bay .cap .cr2 .cr3 .crw .cs1 .dcr .dcs .dng .drf .erf .fff .gpr "
    ".iiq .k25 .kc2 .kdc .mdc .mef .mos .mrw .nef .nrw .orf .ori .pef .pxn .raf .raw .rdc .rw2 "
    ".rwl .sr2 .srf .srw .sti .x3f".split()
)
RENDERED_SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .mpo .png .tif .tiff .webp .avif .heic .heif .hif .jxl".split()
)
PHOTO_SUFFIXES = RAW_SUFFIXES | RENDERED_SUFFIXES
