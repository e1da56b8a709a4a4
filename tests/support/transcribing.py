"""Signs in HamNoSys and SiGML for tests. All are model-made, and mean nothing."""

import numpy as np

from support.playing import sign

FLAT = "flathand extfingero palmd chest lrat"


def h_sigml(symbols, gloss="TEST", nonmanual=""):
    manual = "".join(f"<ham{name}/>" for name in symbols.split())
    return (
        f'<hns_sign gloss="{gloss}"><hamnosys_nonmanual>{nonmanual}</hamnosys_nonmanual>'
        f"<hamnosys_manual>{manual}</hamnosys_manual></hns_sign>"
    )


def gestural(manual, attributes=""):
    return (
        f'<hamgestural_sign gloss="TEST"><sign_manual {attributes}>{manual}</sign_manual>'
        "<sign_nonmanual></sign_nonmanual></hamgestural_sign>"
    )


def write_sigml(path, *signs):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"<sigml>{''.join(signs)}</sigml>", encoding="utf-8")
    return path


class Alone:
    """The frames of a sentence's first sign, as its BVH file plays them."""

    def __init__(self, element, folder, sentence="TEST", rig=None, **settings):
        write_sigml(folder / "signs/TEST.sigml", element if "<" in element else h_sigml(element))
        self.signed = sign(sentence, folder / "signs", folder, rig, liveliness=0, **settings)
        self.frames = self.signed.frames(self.signed.segments("sign")[0])

    def __getitem__(self, landmark):
        return self.signed[landmark][self.frames]

    def fingers(self, side="right"):
        return self[f"{side}MiddleProximal"] - self[f"{side}Hand"]

    def palm(self, side="right"):
        across = self[f"{side}LittleProximal"] - self[f"{side}IndexProximal"]
        return np.cross(self.fingers(side), across) * (1 if side == "right" else -1)

    def strokes(self, axis, side="right"):
        """The centimetres that the wrist goes along an axis, between its turns."""
        steps = np.diff(self[f"{side}Hand"][:, axis]) * 100
        steps = steps[np.abs(steps) > 0.02]
        runs = np.split(steps, np.flatnonzero(np.diff(np.sign(steps))) + 1)
        return [run.sum() for run in runs if abs(run.sum()) > 1]
