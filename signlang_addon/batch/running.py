"""Run a batch: find the rows that need making, hand them out, and deliver what comes back."""

import os
import queue
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..blender.render.video import Video
from ..formats import job_list
from ..formats.job_list import Row
from ..formats.rules import read_rules
from ..jobs.job import OUTPUTS, Job
from ..language.sentence import Settings, check_choice, check_range
from ..lexicon.entries import Lexicon
from ..library import sign_files
from ..library.clips import SUFFIXES as CLIP_SUFFIXES
from ..library.guard import protected
from ..library.opening import clip_reader, opened
from ..support.errors import SignLangError
from ..support.files import FilePath
from ..support.lexicon_names import lexicon_name
from ..support.progress import Progress
from ..support.resources import DEMOS
from . import crews, names, report, sources
from .folder import Folder, Receipt, sealed_parcel
from .order import Order, packed
from .report import Outcome, Report, Status

MAX_JOBS = 1000
FORMATS = tuple(suffix[1:] for suffix in OUTPUTS)


def batch(
    jobs_file: FilePath,
    folder: FilePath,
    format: str = "mp4",
    lexicon: Lexicon | FilePath = DEMOS[0],
    rig: FilePath | None = None,
    settings: Settings | None = None,
    video: Video | None = None,
    *,
    bones: FilePath | None = None,
    text: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    redo: bool = False,
    progress: Progress | None = None,
    on_row: Callable[[Outcome], None] | None = None,
    notify: Callable[[str], None] | None = None,
) -> Report:
    """Sign each row of a spreadsheet to `folder/<id>.<format>`, unless that file is up to date.

    A row that fails is in the report; only what stops every row raises. A file that the batch did
    not write, or that was edited since, is replaced only with `redo`. Other processes do the
    work, so the file that is open in Blender is left as it is. `notify` is given warnings that
    belong to no row, and the reason for any wait.
    """
    check_range("The number of workers", jobs, 1, MAX_JOBS)
    check_range("The time limit", timeout, 0.001, 1e6)
    lexicon, list_path, notify = opened(lexicon), Path(jobs_file), notify or (lambda _: None)
    order = Order(
        Path(folder).absolute(),
        "." + format.lower().removeprefix("."),
        lexicon_name(lexicon.folder),
        lexicon.reader.fps,
        lexicon.reader.encoding,
        Path(rig).absolute() if rig else None,
        Path(bones).absolute() if bones else None,
        settings or Settings(),
        video or Video(),
    )
    _check(order, lexicon)
    listed = job_list.read(list_path, text, order.encoding)
    rules = read_rules(lexicon.folder).warnings if any(row.text for row in listed.rows) else ()
    for warning in (*listed.warnings, *rules):
        notify(warning)
    report_path = order.folder / names.of_report(list_path, order)
    read = [list_path, *sign_files.of_rig(order.rig, order.bones), *order.video.inputs]
    inputs = protected(read, lexicon, [order.suffix])
    rows = list(names.checked(listed.rows, order, inputs))
    run = _Run(order, lexicon, Folder(order.folder, redo), rows, redo, progress, on_row)
    with run.folder.held(notify):
        workspace = run.folder.workspace
        try:
            with (
                crews.cluster(workspace, jobs, timeout, scheduler, notify)
                if scheduler
                else crews.local(workspace, jobs, timeout)
            ) as crew:
                run.work(crew)
        finally:
            outcomes, written = run.wind_up(), None
            try:
                report.write(workspace / report_path.name, outcomes, listed.separator)
                written = (workspace / report_path.name).replace(report_path)
            except (SignLangError, OSError) as error:
                cause = getattr(error.__cause__ or error, "strerror", error)
                notify(f"{report_path}: cannot be written: {cause}.")
    return Report(written, outcomes)


def _check(order: Order, lexicon: Lexicon) -> None:
    """Refuse at once what would fail every row."""
    check_choice("The format", order.suffix[1:], FORMATS)
    Job([Path(f"unwritten{order.suffix}")], order.rig, clip_reader(), order.video)
    for path in (order.rig, order.bones):
        if path and not os.path.isfile(path):
            raise SignLangError(f"{path}: there is no such file.")
    in_lexicon = names.same_folder(order.folder, lexicon.folder)
    if in_lexicon and order.suffix in (*CLIP_SUFFIXES, ".json"):
        raise SignLangError(
            f"{order.folder}: this is the lexicon, which would take {order.suffix} files for its "
            "own. Choose another folder."
        )


@dataclass
class _Run:
    order: Order
    lexicon: Lexicon
    folder: Folder
    rows: list[Row]
    redo: bool
    progress: Progress | None
    on_row: Callable[[Outcome], None] | None
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    handed_out: dict[int, Row] = field(default_factory=dict)

    def work(self, crew: crews.Crew) -> None:
        finished: queue.SimpleQueue[tuple[Row, Future[str]]] = queue.SimpleQueue()

        def collect(leaving: int) -> None:
            while len(self.handed_out) > leaving or not finished.empty():
                with suppress(queue.Empty):  # Windows lets no Ctrl-C into an endless wait
                    row, future = finished.get(timeout=0.5)
                    self.note(
                        self.failed(row, cause) if (cause := future.result()) else self.made(row)
                    )

        for row in self.rows:
            if outcome := self.known(row):
                self.note(outcome)
                continue
            self.handed_out[row.number] = row
            future = crew.submit(packed(self.order, row))
            future.add_done_callback(lambda done, row=row: finished.put((row, done)))  # type: ignore[misc]
            collect(crew.backlog - 1)
        collect(0)

    def known(self, row: Row) -> Outcome | None:
        """The outcome of a row that needs no worker."""
        if row.problem:
            return Outcome(row.number, row.id, "failed", row.problem)
        receipt = None if self.redo else self.folder.receipt(self.order.name(row))
        with suppress(SignLangError):  # a worker will say why, as `make` does
            if (
                receipt
                and sources.plan(self.order, row, self.lexicon).fingerprint == receipt.fingerprint
                and sources.linked(self.order, receipt.linked) == receipt.linked
            ):
                return self.described(row, "unchanged", receipt)
        try:
            self.folder.check_replaceable(self.order.name(row))
        except SignLangError as error:
            return Outcome(row.number, row.id, "failed", str(error))
        return None

    def made(self, row: Row) -> Outcome:
        try:
            warnings = self.folder.deliver(sealed_parcel(self.folder.workspace, row.number))
        except SignLangError as error:
            return self.failed(row, str(error))
        if receipt := self.folder.receipt(self.order.name(row)):
            receipt = replace(receipt, warnings=[*receipt.warnings, *warnings])
            return self.described(row, "made", receipt)
        return self.failed(row, "its file disappeared while it was being written.")

    def failed(self, row: Row, cause: str) -> Outcome:
        if self.folder.receipt(name := self.order.name(row)):
            cause += f" {name} is from an earlier run."
        return Outcome(row.number, row.id, "failed", cause)

    def described(self, row: Row, status: Status, receipt: Receipt) -> Outcome:
        return Outcome(
            row.number,
            row.id,
            status,
            file=self.order.name(row),
            duration=receipt.frames / self.order.settings.fps,
            work=receipt.seconds,
            glosses=receipt.glosses,
            account=receipt.account,
            warnings=tuple(receipt.warnings),
        )

    def note(self, outcome: Outcome) -> None:
        self.outcomes[outcome.row] = outcome
        self.handed_out.pop(outcome.row, None)
        if self.on_row:
            self.on_row(outcome)
        if self.progress:
            self.progress(len(self.outcomes), len(self.rows))

    def wind_up(self) -> tuple[Outcome, ...]:
        """Every row's outcome. If the run was cut short, some were finished and not yet collected."""
        for number, row in self.handed_out.items():
            if sealed_parcel(self.folder.workspace, number).exists():
                self.outcomes[number] = self.made(row)
        return tuple(
            self.outcomes.get(row.number) or Outcome(row.number, row.id, "unfinished")
            for row in self.rows
        )
