"""The verbs on HamNoSys that is typed or pasted."""

from ..lexicon.entries import Lexicon
from ..lexicon.keyed import compile_sign
from ..library import changes, transcriptions
from ..motion.body import Body, signer_body
from ..motion.take import Take
from ..support.files import FilePath
from ..support.resources import lexicon_folder


def hamnosys_take(text: str, body: Body | None = None) -> Take:
    """Sign HamNoSys, as characters or symbol names. The take's warnings name what is left out."""
    return compile_sign(transcriptions.from_text(text, "HamNoSys"), body or signer_body())


def add_hamnosys(lexicon: Lexicon | FilePath, gloss: str, text: str) -> str:
    """Save HamNoSys as a row of a lexicon. Return its gloss, which gets a number if it is taken."""
    transcriptions.from_text(text, "HamNoSys")
    cells = {transcriptions.COLUMN: " ".join(text.split())}
    if isinstance(lexicon, Lexicon):
        return changes.add_row(lexicon.folder, gloss, cells, lexicon.reader.encoding)
    return changes.add_row(lexicon_folder(lexicon), gloss, cells, None)
