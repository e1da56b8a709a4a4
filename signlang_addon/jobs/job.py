"""From files to files: find the performer, and write each output."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..blender.render import driver, video
from ..blender.render.video import Video
from ..formats import bone_map_json, bvh, face_map_json, face_track_json, hanim, script, vrm
from ..formats.face_track_json import Extras
from ..formats.references import parts_of
from ..language.sentence import Sentence, Settings
from ..lexicon.entries import Lexicon
from ..library.clips import ClipReader
from ..library.guard import check_outputs, keep_saved_scene
from ..library.opening import open_lexicon
from ..motion.body import Body, signer_body
from ..motion.bone_map import BoneMap
from ..motion.naming import find_roles
from ..motion.skeleton import Clip
from ..signing.compose import compose
from ..signing.face import RECORDED
from ..signing.timeline import Timeline
from ..support.errors import SignLangError
from ..support.files import staged
from ..support.progress import Progress
from . import exports
from .cue_states import script_of
from .exports import RIGS
from .programme import ProgrammeFile, is_script

if TYPE_CHECKING:
    from ..blender.rig.armature import Rig

OUTPUTS = (*video.SUFFIXES, ".blend", *exports.SUFFIXES)
_NEED_BLENDER = (*video.SUFFIXES, ".blend", *exports.NEED_BLENDER)


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in video.SUFFIXES


@dataclass(frozen=True)
class Performer:
    """Who signs."""

    find_body: Callable[
        [], Body
    ]  # called on demand: a clip that is only copied need not be of a human
    rig: "Rig | None" = None  # in the scene, if the job needs Blender
    layout: bvh.Layout | None = None
    warnings: tuple[str, ...] = ()

    @property
    def body(self) -> Body:
        return self.find_body()


@dataclass(frozen=True)
class Job:
    outputs: list[Path]
    rig: Path | None
    reader: ClipReader
    video: Video
    progress: Progress | None = None
    fresh_file: bool = False  # whether the file that is open in Blender may be discarded
    bones: Path | None = None  # a bone map for the rig
    cued: bool = False  # whether it signs a programme, which has a script

    def __post_init__(self) -> None:
        if not self.outputs:
            raise SignLangError("No output file is given.")
        for path in self.outputs:
            if is_script(path):
                if not self.cued:
                    raise SignLangError(f"{path}: only subtitles or a script can give a script.")
                script.check_replaceable(path)
            elif not path.name.lower().endswith(OUTPUTS):
                raise SignLangError(f"{path}: an output must end in {', '.join(OUTPUTS)}.")
            if _is_video(path):
                self.video.check_output(path)
        if self.rig and self.rig.suffix.lower() not in RIGS:
            raise SignLangError(f"{self.rig}: a rig must end in {', '.join(RIGS)}.")
        self.protect([self.rig, self.bones, *self.video.inputs])

    def protect(self, inputs: Iterable[Path | None], lexicon: Lexicon | None = None) -> None:
        """Refuse to write over a file that is read."""
        check_outputs(self.outputs, inputs, lexicon)

    @property
    def _shown(self) -> bool:
        """Whether any output needs the performance to be in a Blender scene."""
        return any(path.suffix.lower() in _NEED_BLENDER for path in self.outputs)

    def _bone_map(self, path: Path | None = None) -> BoneMap:
        """What a rig's file says of its bones, and then the map that is given or lies beside it."""
        path = path or self.rig
        if path is None:
            return ()
        given = self.bones or bone_map_json.beside(path, whole_folder=path.suffix.lower() == ".bvh")
        return tuple(
            (dict(vrm.humanoid(path)[0]) | dict(bone_map_json.read(given) if given else ())).items()
        )

    @contextmanager
    def _scene(self, fps: float) -> Iterator[None]:
        from ..blender import lifetime
        from ..blender.render import stage

        lifetime.watch()
        with (stage.fresh_file if self.fresh_file else stage.scratch_scene)(fps):
            yield

    @contextmanager
    def performer(self, fps: float) -> Iterator[Performer]:
        if self.video.quality == "draft" and any(map(_is_video, self.outputs)):
            driver.probe()  # It runs in the background while Blender loads.
        if self.rig and self.rig.suffix.lower() == ".bvh":
            with self.own_skeleton(
                self.reader.source(self.rig, self._bone_map()), self.rig, fps
            ) as performer:
                yield performer
        elif self.rig and self.rig.suffix.lower() in hanim.READ:
            with self._scene(fps):
                rig, warnings = exports.load_hanim(self.rig, self._bone_map())
                yield Performer(lambda: rig.body, rig, warnings=warnings)
        elif self.rig or self._shown:
            from ..blender.render import own_scene, render
            from ..blender.rig import characters, scripts, shape_keys

            if self.rig:
                parts_of(self.rig)  # This refuses a rig that refers to a pipe.
            with self._scene(fps):
                adopting = own_scene.adopting(self.rig) if self.rig else nullcontext()
                with render.quiet(), adopting:
                    rig = characters.load_character(self.rig or characters.SIGNER, self._bone_map())
                if self.rig and (faces := face_map_json.beside(self.rig)):
                    shape_keys.store_face_map(rig.object, face_map_json.read(faces))
                if self.rig and not rig.bones and not find_roles(rig.skeleton):
                    # This raises the refusal, with the file's name in it.
                    Body.of(rig.skeleton.rest(), str(self.rig))
                warnings = scripts.switched_off(self.rig) if self.rig else ()
                yield Performer(lambda: rig.body, rig, warnings=warnings)
        else:
            yield Performer(signer_body)

    @contextmanager
    def own_skeleton(
        self, read: bvh.Bvh, path: Path, fps: float | None = None
    ) -> Iterator[Performer]:
        if not self._shown:
            yield Performer(
                lambda: Body.of(read.clip, str(path), self._bone_map(path)),
                None,
                read.layout,
                read.warnings,
            )
            return
        from ..blender.rig import armature, figure

        body = Body.of(read.clip, str(path), self._bone_map(path))
        with self._scene(fps or read.clip.fps):
            # The armature rests where the body stands, so that later sentences are signed there too.
            standing = replace(body.skeleton, offsets=body.stance.translations[0])
            rig = replace(armature.create_armature(standing, path.stem), known_body=body)
            figure.add_figure(rig, body)
            yield Performer(lambda: body, rig, read.layout, read.warnings)

    def write_sentence(
        self, performer: Performer, sentence: Sentence, lexicon: Lexicon, settings: Settings
    ) -> Timeline:
        if performer.rig and self._shown:
            from ..blender.nla.revising import written_anew

            timeline = written_anew(performer.rig, open_lexicon, sentence, lexicon, settings)
        else:
            timeline = compose(sentence, lexicon, performer.body, settings)
        timeline = timeline.warned(*lexicon.warnings, *performer.warnings)
        return timeline.warned(*self._write(performer, timeline.clip(), timeline, Extras({})))

    def write_programme(self, performer: Performer, programme: ProgrammeFile) -> Timeline:
        """Cues that cannot be signed are left out, and are the timeline's `failures`."""
        rig = performer.rig if self._shown else None
        document, timeline, report = programme.signed(performer.body, rig)
        scripts = list(filter(is_script, self.outputs))
        if timeline or scripts == self.outputs:
            with staged(scripts) as drafts:
                for draft in drafts:
                    script.write(draft, script_of(document.lines), programme.settings.fps)
                if timeline:
                    timeline = timeline.warned(*programme.lexicon.warnings, *performer.warnings)
                if timeline and (others := [path for path in self.outputs if path not in scripts]):
                    job = replace(self, outputs=others)
                    notes = job._write(performer, timeline.clip(), timeline, Extras({}))
                    timeline = timeline.warned(*notes)
        if not timeline:
            written = "only the script was" if scripts == self.outputs else "nothing was"
            head = f"{programme.path}: no cue can be signed, so {written} written."
            if any(line.draft for line in document.lines) and not is_script(programme.path):
                head += " If the cues are ordinary text, and not glosses, give --text."
            elif is_script(programme.path):
                head += " A script does not name its lexicon, so check that one was given."
            raise SignLangError("\n".join((head, *report.failures)))
        return timeline

    def write_clip(self, performer: Performer, clip: Clip, name: str, extras: Extras) -> list[str]:
        warnings: list[str] = []
        if performer.rig and self._shown:
            from ..blender.nla import face_strips
            from ..blender.nla.actions import play_clip
            from ..blender.rig.face import Face

            play_clip(performer.rig, clip, name)
            if extras.face and (face := Face(performer.rig.object)).names and len(clip) > 1:
                warnings = face_strips.play(
                    face, {RECORDED: extras.face}, performer.rig.scene.frame_start
                )
        return warnings + self._write(performer, clip, None, extras, name)

    def _write(
        self,
        performer: Performer,
        clip: Clip,
        timeline: Timeline | None,
        extras: Extras,
        name: str = "",
    ) -> list[str]:
        warnings: list[str] = []
        rig = performer.rig
        if rig and self._shown:
            rig.scene.frame_end = rig.scene.frame_start + len(clip) - 1
        signed = exports.Signed(clip, timeline, performer.find_body, rig, performer.layout)
        beside = [
            face_track_json.path_for(path) for path in self.outputs if path.suffix.lower() == ".bvh"
        ]
        with staged(beside if any(extras) else []) as faces, staged(self.outputs) as drafts:
            for draft in faces:
                face_track_json.write(draft, extras)
            dressed = {}
            for path, draft in zip(self.outputs, drafts, strict=True):
                if path.name.lower().endswith(exports.SUFFIXES):
                    warnings += exports.write(signed, draft, path)
                else:
                    dressed[draft] = path
            # These come last: the video's options change the scene, and so does filming it.
            if rig and dressed:
                warnings += self._write_dressed(rig, clip, dressed, name)
            for path in self.outputs:
                warnings += keep_saved_scene(path)
        if not any(extras):  # A face track that lies there belongs to the clip that was replaced.
            for path in beside:
                path.unlink(missing_ok=True)
        return warnings

    def _write_dressed(
        self, rig: "Rig", clip: Clip, paths: dict[Path, Path], name: str
    ) -> list[str]:
        """Write scenes and videos, given by draft and by destination. `name` is a bare clip's gloss."""
        from ..blender.io import packing
        from ..blender.render import captions, encoding, filming

        warnings = filming.dress(rig, clip, self.video)
        for draft, path in paths.items():
            if draft.suffix == ".blend":
                warnings += packing.save_packed(draft, path.absolute())
        videos = list(filter(_is_video, paths))
        if not videos:
            return warnings
        glosses = [(0.0, name)] if name else captions.stored_captions(rig.object, not self.cued)
        warnings += filming.film(rig, self.video, videos, glosses, self.progress)
        for draft in videos:
            encoding.place_frames(draft, paths[draft])
        return warnings
