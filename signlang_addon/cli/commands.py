"""What each command does: gather options, call the API, and print."""

import os
from argparse import Namespace
from pathlib import Path

from .. import api
from ..api import Lexicon, SentenceFile, SignLangError, read_sentence, to_report
from ..api.lexicons import survey
from ..api.making import is_programme
from .options import lexicon_of, settings
from .printing import nearest, progress, say, warn
from .video_options import video


def make(options: Namespace) -> None:
    signs = lexicon_of(options)
    if is_programme(Path(options.sentence)) and options.sentence not in signs:
        if options.tier or options.untimed:
            raise SignLangError("--tier and --untimed are for an ELAN or an MMS file.")
        options.sentence = SentenceFile(options.sentence, text=options.text)
    elif options.text:
        if _names_a_file(options.sentence):
            raise SignLangError(
                f"{options.sentence}: --text takes the words themselves, or subtitles. "
                "Save the file as .srt or .vtt."
            )
        options.sentence = _draft(options.sentence, signs)
    elif options.sentence.lower().endswith((".eaf", ".csv")) and options.sentence not in signs:
        options.sentence = _sentence_file(options)
    elif options.tier or options.untimed:
        raise SignLangError("--tier and --untimed are for an ELAN or an MMS file.")
    elif options.sentence.lower().endswith(".sigml") and options.sentence not in signs:
        options.sentence = SentenceFile(options.sentence)
    timeline = api.make(
        options.sentence,
        options.output,
        signs,
        options.rig,
        settings(options),
        video(options),
        progress,
        fresh_file=True,
        bones=options.bones,
    )
    failures = timeline.failures
    warn(warning for warning in to_report(timeline) if warning not in failures)
    # A programme or a sound gives the video its own length.
    length = "" if options.over or options.sound else f": {timeline.frames} frames"
    print(f"Wrote {', '.join(options.output)}{length}.")
    if failures:
        count = "1 cue is" if len(failures) == 1 else f"{len(failures)} cues are"
        raise SignLangError("\n".join((f"{options.sentence.file}: {count} left out.", *failures)))


def _names_a_file(text: str) -> bool:
    return bool(Path(text).suffix) and os.path.isfile(text)


def _sentence_file(options: Namespace) -> SentenceFile:
    return SentenceFile(options.sentence, options.tier, not options.untimed)


def read(options: Namespace) -> None:
    signs = lexicon_of(options)
    text, warnings = read_sentence(_sentence_file(options), signs, settings(options))
    warn(warnings)
    print(text)


def convert(options: Namespace) -> None:
    warn(
        api.convert(
            options.clip,
            options.output,
            options.rig,
            options.clip_fps,
            options.encoding,
            video(options),
            progress,
            fresh_file=True,
            bones=options.bones,
        )
    )
    print(f"Wrote {', '.join(options.output)}.")


def _seconds(text: str) -> float | None:
    try:
        return None if text == "auto" else float(text.replace(",", "."))
    except ValueError:
        raise SignLangError(f"'{text}' is neither seconds nor auto.") from None


def _reading(done: int, total: int) -> None:
    if total >= 100:  # Fewer clips take under a second, and need no bar.
        progress(done, total, "Reading clips")


def lexicon(options: Namespace) -> None:
    signs = api.open_lexicon(options.folder, options.clip_fps, options.encoding)
    entries = list(signs)
    if options.set:
        gloss, clip_in, clip_out = options.set
        api.set_in_out(signs, gloss, _seconds(clip_in), _seconds(clip_out))
        signs = api.open_lexicon(options.folder, options.clip_fps, options.encoding)
        entries = [signs[gloss]]
    warn(signs.warnings)
    found = survey(signs, entries if options.set else None, _reading)
    width = max(5, *(len(entry.gloss) for entry in entries))
    print(f"{'gloss':<{width}}  {'in':>6}  {'out':>6}  {'length':>6}  {'fps':>6}  points")
    problems = 0
    for entry, own in found:
        if isinstance(own, str):
            problems += 1
            print(f"{entry.gloss:<{width}}  problem: {own}")
            continue
        warn(text for text in own.warnings if not any(note in text for note in own.notes))
        how = "/".join(
            "auto" if given is None else "set" for given in (entry.clip_in, entry.clip_out)
        )
        figures = f"{own.clip_in:6.3f}  {own.clip_out:6.3f}  {own.duration:6.3f}  {own.fps:6.5g}"
        print(f"{entry.gloss:<{width}}  {figures}  {how}")
        for note in own.notes:
            print(f"{'':<{width}}  {note}")
    if problems:
        raise SignLangError(
            f"{problems} of the {len(entries)} signs in {signs.folder} cannot be used."
        )


def lookup(options: Namespace) -> None:
    signs = lexicon_of(options)
    matches, problems = api.lookup(options.clip, signs, _reading)
    warn(problems)
    nearest(matches[: options.top])


def split(options: Namespace) -> None:
    glosses = api.split(
        options.take,
        options.annotations,
        options.output,
        options.tier,
        options.clip_fps,
        options.encoding,
        say,
    )
    listed = f": {' '.join(glosses)}" if glosses else "."
    print(f"Added or updated {len(glosses)} signs in {options.output}{listed}")


def bones(options: Namespace) -> None:
    found = api.bone_map(options.file, options.clip_fps, options.encoding)
    if options.output:
        api.save_bone_map(found, options.output)
    for role, bone in found.items():
        print(f"{role:<24}{bone}")


def _draft(text: str, signs: Lexicon) -> str:
    """Print the draft and what became of each word, and return the draft."""
    draft, warnings = api.gloss(text, signs)
    warn(warnings)
    print(draft.notation)
    for word in draft.account:
        print(f"  {word.text}\t{word.how}\t{word.result}")
    return draft.notation


def gloss(options: Namespace) -> None:
    _draft(options.text, lexicon_of(options))
