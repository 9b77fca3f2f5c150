"""A JPEG XL's size from its header (ISO 18181-1), which its decoders give only with the pixels."""

_CODESTREAM, _CONTAINER = b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n"
_WIDTH_OVER_HEIGHT = (0, 1, 1.2, 4 / 3, 1.5, 16 / 9, 1.25, 2)


def is_jxl(head: bytes) -> bool:
    return head.startswith((_CODESTREAM, _CONTAINER))


def jxl_size(content: bytes) -> tuple[int, int]:
    start = 0
    while not content.startswith(_CODESTREAM, start):
        length, kind = int.from_bytes(content[start : start + 4]), content[start + 4 : start + 8]
        heading = 16 if length == 1 else 8
        if kind in (b"jxlc", b"jxlp"):
            start += heading + (4 if kind == b"jxlp" else 0)
        elif length >= 8:
            start += length
        else:
            raise ValueError("it has no picture")
    bits = int.from_bytes(content[start + 2 : start + 14], "little")

    def take(count: int) -> int:
        nonlocal bits
        value, bits = bits & (2**count - 1), bits >> count
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height = side()
    return int(height * _WIDTH_OVER_HEIGHT[take(3)]) or side(), height
