"""The manual's examples work, its links lead somewhere, and its reference is complete."""

import argparse
import dataclasses
import importlib.util
import inspect
import os
import re
import shlex
import shutil
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pytest

import signlang
from signlang.signlang_addon import api
from signlang.signlang_addon.cli.parser import build_parser
from signlang.signlang_addon.language import notation
from signlang.signlang_addon.language.sentence import INFLECTIONS, Point, Sign, Spelled
from signlang.signlang_addon.support import resources
from support import lessons, public
from support.floors import ORDER
from support.manual import PAGES, anchors, blocks, prose, spans, write_examples
from support.processes import ROOT, run_script

DOCS = ROOT / "docs"
BLOCKS = [block for page in PAGES for block in blocks(page)]
MAKEFILE = (ROOT / "Makefile").read_text()
NOT_RUN = {
    r"(pip|npm|sudo apt-get) install ": "it installs from a registry",
    r"signlang get video": "it downloads 135 MB; small files on loopback stand in elsewhere",
    r"make \w": "it installs an environment; its target must exist",
    r"python benchmarks/": "it takes minutes; its script must exist",
    r"dask ": "it serves until stopped, on another machine; a cluster on loopback stands in",
    r"blender --background farm/": "it is a render farm's: minutes of Cycles in a real Blender",
}
# Added to a command, for speed. Of an option that is given twice, the last counts.
FEW_FRAMES, SMALL = ["--fps", "5"], ["--size", "64x36"]
QUICK = {
    "make": FEW_FRAMES + SMALL,
    "batch": [*FEW_FRAMES, *SMALL, "--jobs", "1"],
    "lessons": FEW_FRAMES,
}


def of_language(language):
    return [block for block in BLOCKS if block.language == language]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    write_examples(folder := tmp_path_factory.mktemp("examples"))
    return folder


@pytest.fixture
def folder(bpy, examples, tmp_path, monkeypatch):
    """Work among the example files, with the lesson viewer and the public lexicons on loopback."""
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "work"))
    with (
        lessons.serving(lessons.PACKAGES / "three") as address,
        public.sources(tmp_path / "sources") as downloads,
    ):
        shutil.copyfile(downloads["ngt"], "performs.zip")
        monkeypatch.setitem(resources.table("lessons/library"), "address", address)
        yield


def save_files_of(page):
    for block in blocks(page):
        if block.file:
            Path(block.file).write_text(block.text, encoding="utf-8")


def provided(words, stack):
    """A command's words, once the outside things that it needs are there."""
    if "take.mp4" in words:
        if not (importlib.util.find_spec("mediapipe") or os.environ.get("SIGNLANG_VIDEO_PYTHON")):
            pytest.skip("needs the `video` extra")
        settings, video = signlang.Settings(fps=5), signlang.Video(size=(426, 320))
        signlang.make("HELLO", "take.mp4", settings=settings, video=video)
    if "--offline" in words:
        for name in resources.table("lessons/library")["files"]:
            (copy := Path("build/node_modules/three", name)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copyfile(lessons.three() / name, copy)
    if "--scheduler" in words:
        cluster = pytest.importorskip("distributed").LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=False,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        )
        words[words.index("--scheduler") + 1] = stack.enter_context(cluster).scheduler_address
    return words


def run_line(line, command):
    """Run a line of the shell, and return what it printed."""
    words = shlex.split(line, comments=True)
    with ExitStack() as stack:
        match provided(words, stack):
            case ["signlang", *arguments] | ["blender", "--command", "signlang", *arguments]:
                status, printed = command(*arguments, *QUICK.get(arguments[0], ()))
            case ["blender", "--background", "--python", script, "--", *arguments]:
                result = run_script(ROOT / script, *arguments)
                status, printed = result.returncode, result.stdout + result.stderr
            case _:
                pytest.fail(f"{line}: there is no way to run it, and no reason not to")
    assert status == 0, f"{line}\n{printed}"
    for option, value in pairwise(words):
        assert option != "-o" or Path(value).exists(), line
    return printed


@pytest.mark.parametrize("block", of_language("sh"), ids=str)
def test_commands_work_as_they_are_written(block, folder, command):
    save_files_of(block.page)
    printed = ""
    for line in block.text.replace("\\\n", "").splitlines():
        if line.startswith("# prints "):
            assert line.removeprefix("# prints ") in printed
        elif not re.match("|".join([*NOT_RUN, "#", "$"]), line):
            printed = run_line(line, command)


@pytest.mark.parametrize("block", of_language("python"), ids=str)
def test_python_works_as_it_is_written(block, folder):
    save_files_of(block.page)
    names = {}
    exec(compile(block.text, str(block), "exec"), names)
    for result in names.values():  # a batch and a site report their failures, and raise none
        assert not getattr(result, "failed", ()) and not getattr(result, "failures", ())


@pytest.mark.parametrize("block", of_language("signs"), ids=str)
def test_sentences_can_be_signed(block, tmp_path):
    assert not signlang.make(block.text, tmp_path / "s.json").warnings


def test_commands_within_the_text_and_that_of_the_demo_work(folder, command):
    inline = [span for page in PAGES for span in spans(prose(page))]
    demo = re.search(r"bin/(signlang make .+)", MAKEFILE.replace("\\\n", ""))[1]
    for line in [demo, *(span for span in inline if re.match(r"signlang \w+ .", span))]:
        if not re.match("|".join(NOT_RUN), line):
            run_line(line, command)


def test_no_command_hides_in_a_block_that_is_not_run():
    for block in BLOCKS:
        command = re.search(r"^\s*(signlang|blender) ", block.text, re.MULTILINE)
        assert block.language == "sh" or not command, f"{block} needs the language sh"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_targets_and_scripts_are_there(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"(?:`|^)make ([a-z-]+)(?= [A-Z]+=|`|$)", text, re.MULTILINE):
        assert f"\n{target}:" in MAKEFILE
    for path in re.findall(r"(?<![\w/])(?:benchmarks|tests|tools|data)/[\w./-]*\w", text):
        assert (ROOT / path).exists(), path


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert all(f"(docs/{page.name})" in prose(PAGES[0]) for page in DOCS.glob("*.md"))
    shown = "".join(map(prose, PAGES))
    assert all(f"images/{picture.name})" in shown for picture in DOCS.glob("images/*"))


def modules_in(text):
    return [span for span in spans(text) if re.fullmatch(r"[\w/]+(\.py|/)", span)]


def test_each_published_method_names_real_modules():
    rows = re.findall(r"^\|.+\| (`.+`) \|$", prose(DOCS / "methods.md"), re.MULTILINE)
    assert len(rows) > 20
    for row in rows:
        assert modules_in(row) == spans(row)
        assert all((ROOT / "signlang_addon" / name).exists() for name in spans(row)), row


def test_the_architecture_has_the_layers_that_are_enforced():
    rows = re.findall(r"^\| (`.+?) \|", section("architecture.md", "Packages"), re.MULTILINE)
    written = [{Path(name).stem for name in modules_in(row)} for row in reversed(rows)]
    assert written == [set(layer.split(",")) for layer in ORDER.split()]


def commands():
    actions = build_parser()._actions
    return next(a for a in actions if isinstance(a, argparse._SubParsersAction)).choices


def options_in(text):
    return {option for span in spans(text) for option in re.findall(r"(?<!\S)--?[a-z][\w-]*", span)}


def section(page, heading):
    return prose(DOCS / page).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


@pytest.mark.parametrize("name", commands())
def test_a_command_s_row_leads_to_all_of_its_options_and_to_no_others(name):
    row = re.search(rf"^\| `{name} .+", prose(DOCS / "commands.md"), re.MULTILINE)[0]
    groups = {
        "rig": section("commands.md", "Rig options"),
        "signing": section("commands.md", "Signing options"),
        "video": section("video.md", "Options").partition("\n\nA ")[0]
        + "".join(re.findall(r"^\| `-.+", section("video.md", "Over a programme"), re.MULTILINE)),
    }
    named = re.search(r"([a-z, ]+) options \|$|$", row)[1] or ""
    text = row + "".join(table for group, table in groups.items() if group in named)
    actions = commands()[name]._actions
    taken = {action.option_strings[0] for action in actions if action.option_strings}
    reading = {"--clip-fps", "--encoding"} if name != "get" else set()
    assert options_in(text) | {"-h"} | reading == taken
    for action in (action for action in actions if action.choices):
        assert all(choice in text + section("video.md", "Options") for choice in action.choices)


def test_no_page_speaks_of_an_option_that_is_gone():
    parsers = [build_parser(), *commands().values()]
    taken = {option for parser in parsers for option in parser._option_string_actions}
    for page in PAGES:
        own = [span for span in spans(prose(page)) if span.startswith("-")]
        assert options_in("".join(f"`{span}`" for span in own)) <= taken, page.name


@pytest.mark.parametrize("name", api.PUBLIC)
def test_the_api_s_reference_has_each_name_with_its_arguments(name):
    text = prose(DOCS / "python.md")
    written = re.search(rf"`{name}\((.*?)\)`", text) or re.search(rf"`{name}()`", text)
    assert written, f"docs/python.md lacks {name}"
    if name != "SignLangError":
        real = list(inspect.signature(getattr(api, name)).parameters)
        listed = re.findall(r"\w+", written[1])
        assert listed == real[: len(listed)]
        assert set(real[len(listed) :]) - set(spans(text)) == set()


def test_the_api_s_reference_names_nothing_that_is_gone():
    from signlang.signlang_addon.api.corrections import Workbench

    text = prose(DOCS / "python.md")
    assert set(re.findall(r"`(\w+)\(.*?\)`", text)) <= set(api.PUBLIC)
    methods = re.findall(r"`bench\.(\w+)\((.*?)\)`", text)
    assert len(methods) > 20
    for name, arguments in methods:
        listed = ["self", *re.findall(r"\w+", arguments)]
        assert listed == list(inspect.signature(getattr(Workbench, name)).parameters)[: len(listed)]


def test_the_notation_s_reference_has_every_option():
    fields = {field.name for kind in (Sign, Spelled, Point) for field in dataclasses.fields(kind)}
    options = {notation._WRITTEN.get(name, name) for name in fields - set(notation._NOT_OPTIONS)}
    wanted = {name.replace("ndom", "dom") for name in (*options, *INFLECTIONS)}
    assert wanted - {span.partition("=")[0] for span in spans(prose(DOCS / "notation.md"))} == set()
