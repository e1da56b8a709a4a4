"""Stand-ins for the public lexicons, with made-up signs, on a server that the test starts."""

import io
import zipfile
from contextlib import contextmanager

import pytest

from signlang.signlang_addon.library import public

from .lessons import serving

NAMES = {
    "ngt": "MORGEN REGEN A-SP N-SP NN-SP U-SP U TOT_ZIENS-SQ GAAN-DI{1_2} VERTELLEN-DI{2_1} HEBBEN "
    "HEBBEN-AM{NEGATIE} ONS-AM{GEWICHT} MAN-AM{GESLACHT} O-SP S-SP 2 SCHOOL",
    "bsl": "abroad(a)#1 ask(v)#2 ask(v)#3 male_child(n)#1 fall(n)#1 good_morning(n)#1",
    "greek": "ΝΕΡΟ ΠΟΤΕ ΠΟΤΟ ΑΓΟΡΑΖΩ ΑΥΤΙ",
    "indian": "bhangra A thankyou Rain aux n-n(norfolk)",
    "algerian": "جانفي مدرسة كتاب",
    "asl-alphabet": "A N Z",
}


def sign(gloss, shape="flathand"):
    symbols = "".join(f"<ham{name}/>" for name in (shape, "extfingeru", "palmd", "chest", "moveo"))
    return f'<hns_sign gloss="{gloss}"><hamnosys_manual>{symbols}</hamnosys_manual></hns_sign>'


def sigml(*glosses):
    return f"<sigml>{''.join(map(sign, glosses))}</sigml>".encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """A name may also be a ZipInfo."""
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def download_of(own):
    """The file as its source gives it, with more in it than the signs."""
    names = NAMES[own.name].split()
    if own.is_one_file:
        return sigml(*names)
    top = f"{own.repository.partition('/')[2]}-{own.commit}"
    files = {f"{own.path}/{name}.sigml": sigml(name) for name in names} | {
        "LICENSE": "The terms.",
        "data/avatar.glb": "a character",
        "examples/HELLO.sigml": sigml("HELLO"),
        f"{own.path}/list.txt": "",
        f"{own.path}/phrase.sigml": sigml("name", "what"),
    }
    return zipped({f"{top}/{name}": content for name, content in files.items()})


@contextmanager
def sources(folder):
    """Serve each at the path that it has at its source. Yields those files by the lexicons' names."""
    folder.mkdir()
    with serving(folder) as address, pytest.MonkeyPatch.context() as patch:
        for name in ("ARCHIVES", "FILES"):
            patch.setattr(public, name, address + getattr(public, name).split("/", 3)[3])
        patch.setenv("SIGNLANG_DATA", str(folder.with_name("data")))
        files = {}
        for own in public.public_lexicons():
            path = files[own.name] = folder / own.address.removeprefix(address)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(download_of(own))
        yield files
