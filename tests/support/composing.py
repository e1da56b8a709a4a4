"""Compose a sentence on the bundled signer, with no files and no Blender."""

import signlang
from signlang.signlang_addon.language.notation import parse
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.signing.compose import compose

BODY = signer_body()


def composed(text, lexicon="demo-asl", **settings):
    lexicon = signlang.open_lexicon(lexicon)
    return compose(parse(text, lexicon), lexicon, BODY, signlang.Settings(**settings))


def leading(timeline):
    return [segment for segment in timeline.segments if segment.leads]


def at(clip, role):
    return BODY.positions(clip, [role])[:, 0]
