"""The colour matrix in the headers of coded pictures, as a code of ITU-T H.273.

The fields are those of ITU-T H.264 and H.265, of VP9 and of AV1, and only those before the matrix
are read. A header that is cut short raises ValueError.
"""

import re

REC_709, UNSTATED, REC_601, REC_2020 = 1, 2, 6, 9
_VP9_KEY_FRAME = re.compile(rb"([\x80-\x83\xa0-\xa3]|[\x90-\x93])\x49\x83\x42(.)", re.DOTALL)
_VP9_MATRICES = (UNSTATED, 5, REC_709, REC_601, 7, REC_2020, UNSTATED, 0)
_HEVC_SEQUENCE = 33


class _Bits:
    def __init__(self, data: bytes) -> None:
        self.text, self.at = "".join(f"{byte:08b}" for byte in data), 0

    def take(self, count: int = 1) -> int:
        self.at += count
        if self.at > len(self.text):
            raise ValueError("the header is cut short")
        return int("0" + self.text[self.at - count : self.at], 2)

    def golomb(self, count: int = 1) -> int:
        """The last of this many numbers, each as long as its leading zeros say."""
        value = 0
        for _ in range(count):
            value = self.take(2 * (self.text.index("1", self.at) - self.at) + 1) - 1
        return value


def matrix_of(codec: str, setup: bytes, frames: bytes) -> int:
    """What a codec's setup record states, or else the first of its frames."""
    match codec:
        case "h264":
            bits = _unescaped(setup[8 : 8 + int.from_bytes(setup[6:8])])
            _skip_h264(bits)
            return _usability(bits)[0]
        case "hevc":
            bits = _unescaped(setup[_hevc_sequence(setup)])
            _skip_hevc(bits)
            return _usability(bits)[0]
        case "av1":
            return _av1_matrix(_Bits(setup[4:]))
        case "vp9":
            at, shift = _vp9_field(frames)
            return _VP9_MATRICES[frames[at] >> shift & 7]
        case "vp8":
            return REC_601
    prores = re.search(b"icpf.{16}(.)", frames, re.DOTALL)
    return (prores and ord(prores[1])) or UNSTATED


def vp9_stating(frames: bytes, matrix: int) -> bytes:
    """The frames, with the first one stating a matrix."""
    at, shift = _vp9_field(frames)
    byte = frames[at] & ~(7 << shift) | _VP9_MATRICES.index(matrix) << shift
    return frames[:at] + bytes([byte]) + frames[at + 1 :]


def hevc_stating(setup: bytes, matrix: int) -> bytes:
    """A setup record that states a matrix, from one that does not."""
    where = _hevc_sequence(setup)
    bits = _unescaped(setup[where])
    _skip_hevc(bits)
    _, start, form = _usability(bits)
    text = bits.text[:start] + form.format(f"{matrix:08b}") + bits.text[bits.at :].rstrip("0")
    text += "0" * (-len(text) % 8)
    data = re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", int(text, 2).to_bytes(len(text) // 8))
    return setup[: where.start - 2] + len(data).to_bytes(2) + data + setup[where.stop :]


def _vp9_field(frames: bytes) -> tuple[int, int]:
    if not (found := _VP9_KEY_FRAME.search(frames)):
        raise ValueError("there is no key frame")
    return found.start(2), 4 if ord(found[1]) & 0x10 else 5  # deep colours have a bit before it


def _unescaped(unit: bytes) -> _Bits:
    return _Bits(unit.replace(b"\0\0\3", b"\0\0"))


def _usability(bits: _Bits) -> tuple[int, int, str]:
    """Read the usability information, which begins alike in H.264 and HEVC, up to its matrix.

    Return the matrix, the position of the last field that was read, and the bits that in HEVC
    would take that field's place to state a matrix, with `{}` for it.
    """
    colours = f"1{UNSTATED:08b}{UNSTATED:08b}{{}}"
    signal = "1" + "101" + "0" + colours  # of no known kind, in the limited range
    if not bits.take():
        return UNSTATED, bits.at - 1, "100" + signal + "0" * 7
    if bits.take() and bits.take(8) == 255:  # the pixels' shape
        bits.take(32)
    bits.take(bits.take())  # overscan
    if not bits.take():
        return UNSTATED, bits.at - 1, signal
    if not bits.take(5) & 1:
        return UNSTATED, bits.at - 1, colours
    return bits.take(24) & 255, bits.at - 8, "{}"


def _skip_h264(bits: _Bits) -> None:
    """Read a sequence parameter set up to its usability information."""
    profile = bits.take(32) >> 16 & 255
    bits.golomb()
    if profile not in (66, 77, 88):  # the profiles that have only 8 bits and 4:2:0
        full_chroma = bits.golomb() == 3
        bits.take(full_chroma), bits.golomb(2), bits.take()
        for index in range((12 if full_chroma else 8) * bits.take()):  # scaling lists
            scale = 8
            for _ in range((16 if index < 6 else 64) * bits.take()):
                step = bits.golomb()
                if not (scale := (scale + ((step + 1) // 2 if step % 2 else -step // 2)) % 256):
                    break
    if (order := bits.golomb(2)) == 0:  # how pictures are counted
        bits.golomb()
    elif order == 1:
        bits.take(), bits.golomb(bits.golomb(3))
    bits.golomb(), bits.take(), bits.golomb(2)  # references and the size
    bits.take(2 - bits.take())  # fields
    bits.golomb(4 * bits.take())  # cropping


def _hevc_sequence(setup: bytes) -> slice:
    """Where a setup record has its first sequence parameter set."""
    at = 23
    while at < len(setup):
        kind, count, at = setup[at] & 63, int.from_bytes(setup[at + 1 : at + 3]), at + 3
        for _ in range(count):
            start, at = at + 2, at + 2 + int.from_bytes(setup[at : at + 2])
            if kind == _HEVC_SEQUENCE:
                return slice(start, at)
    raise ValueError("there is no sequence parameter set")


def _skip_hevc(bits: _Bits) -> None:
    """Read a sequence parameter set up to its usability information."""
    layers = bits.take(24) >> 1 & 7
    bits.take(96)  # the profile and the level, and then those of each further layer
    for has in [bits.take(2) for _ in range(8 if layers else 0)][:layers]:
        bits.take(88 * (has >> 1) + 8 * (has & 1))
    bits.take(bits.golomb(2) == 3), bits.golomb(2), bits.golomb(4 * bits.take())  # the size
    count_bits = bits.golomb(3) + 4
    bits.golomb(3 * (1 + layers * bits.take()) + 6)  # buffers and block sizes
    if bits.take() and bits.take():  # scaling lists
        for length in (16,) * 6 + (64,) * 6 + (65,) * 8:
            bits.golomb(length if bits.take() else 1)
    if bits.take(3) & 1:  # raw samples
        bits.take(8), bits.golomb(2), bits.take()
    pictures = 0
    for index in range(bits.golomb()):  # sets of reference pictures
        if index and bits.take():  # derived from the set before
            bits.take(), bits.golomb()
            pictures = sum(bits.take() or bits.take() for _ in range(pictures + 1))
        else:
            for _ in range(pictures := bits.golomb() + bits.golomb()):
                bits.golomb(), bits.take()
    if bits.take():  # long-term references
        bits.take(bits.golomb() * (count_bits + 1))
    bits.take(2)


def _av1_matrix(bits: _Bits) -> int:
    """Of a sequence header."""
    if bits.take(8) != 0x0A:
        raise ValueError("there is no sequence header")
    while bits.take(8) & 128:  # its length
        pass
    profile, delay_bits = bits.take(3), 0
    if bits.take(2):
        raise ValueError("this is a still picture")
    if bits.take():  # timing
        bits.take(64), bits.golomb(bits.take())
        if bits.take():
            delay_bits = bits.take(47) // 2**42 + 1
    shown_late = bits.take()
    for _ in range(bits.take(5) + 1):  # operating points
        bits.take(bits.take(17) % 32 > 7)
        bits.take(2 * delay_bits + 1 if delay_bits and bits.take() else 0)
        bits.take(4 if shown_late and bits.take() else 0)
    bits.take(bits.take(4) + bits.take(4) + 2), bits.take(7 * bits.take() + 7)  # the size, tools
    ordered = bits.take()
    bits.take(2 * ordered)
    if (bits.take() or bits.take()) and not bits.take():  # tools for screen content
        bits.take()
    bits.take(3 * ordered + 3)
    bits.take(bits.take() and profile == 2), bits.take(profile != 1)  # the depth, and grey
    return bits.take(24) & 255 if bits.take() else UNSTATED
