"""The verbs on HamNoSys that is typed or pasted."""

from ..lexicon.entries import Lexicon
from ..library import changes, transcriptions
from ..support.files import FilePath
from ..support.lexicon_names import lexicon_folder


def add_hamnosys(lexicon: Lexicon | FilePath, gloss: str, text: str) -> str:
    """Save HamNoSys as a row of a lexicon. Return its gloss, which gets a number if it is taken."""
    transcriptions.from_text(text, "HamNoSys")
    cells = {transcriptions.COLUMN: " ".join(text.split())}
    if isinstance(lexicon, Lexicon):
        return changes.add_row(lexicon.folder, gloss, cells, lexicon.reader.encoding)
    return changes.add_row(lexicon_folder(lexicon), gloss, cells, None)
