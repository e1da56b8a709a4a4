"""Read signs that are written in HamNoSys: as text, as H-SiGML and as gestural SiGML."""

from .document import MAX_MEGABYTES, Transcription, read, read_signs
from .hamnosys import read_text

__all__ = ["MAX_MEGABYTES", "Transcription", "read", "read_signs", "read_text"]
