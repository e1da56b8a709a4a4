"""The types and tables of the lower floors that the sidebar names in its fields and menus."""

# ruff: noqa: F401

from ..blender.render.video import SUFFIXES as VIDEO_SUFFIXES
from ..blender.render.video import TRANSPARENT, Video
from ..editing.document import Line
from ..formats.sensors import SUFFIXES as SENSOR_SUFFIXES
from ..jobs.cue_states import state_of
from ..language.cues import CueState
from ..language.expressions import AS, KEEP, span_names
from ..language.loci import PLACE_NAMES
from ..language.notation import write_item
from ..language.sentence import (
    DIGITS,
    MAX_SECONDS,
    SPEEDS,
    Item,
    Pause,
    Point,
    Settings,
    Sign,
    Spelled,
)
from ..language.spelling import PREFIX
from ..lexicon.entries import Entry, Lexicon
from ..library.changes import check_new_gloss
from ..library.clips import SUFFIXES as CLIP_SUFFIXES
from ..motion.handshapes import handshape_names
from ..motion.roles import ROLES
from ..signing.timeline import Timeline
from ..support.errors import SignLangError
from ..support.lexicon_names import is_name, lexicon_folder
from ..support.progress import Steps
from ..support.resources import DEMOS, table
