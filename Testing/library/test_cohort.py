import csv
import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from cardiacmotion.cli.main import main
from cardiacmotion.cohort import job, run
from cardiacmotion.cohort.entries import Entry, Outcome
from cardiacmotion.cohort.store import Place, opened_store
from cardiacmotion.cohort.tables import Row, write_tables
from cardiacmotion.cohort.workers import Workers, local_workers
from cardiacmotion.phantom.files import write_series
from cardiacmotion.phantom.scan import Protocol
from cardiacmotion.results.folder import read_result
from support.synthetic import Written

TINY = Protocol(slices=0, long_axis=("4ch",), frames=12, shape=(80, 80), pixel_mm=1.8)
ODD_NAME = "=1+1 <b>&"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return Written.make(tmp_path_factory.mktemp("tiny"), seed=11, base=TINY)


@pytest.fixture(scope="module")
def tiny_result(tiny):
    return tiny.analyse()


@pytest.fixture
def cohort(tiny, tmp_path):
    def make(*names):
        for name in names:
            shutil.copytree(tiny.dicom.parent, tmp_path / "cohort" / name)
        return tmp_path / "cohort"

    return make


@pytest.fixture
def in_process(monkeypatch):
    """Starting a worker takes longer than a tiny study."""

    @contextmanager
    def workers(*_):
        with ThreadPoolExecutor(1) as pool:
            yield Workers(pool.submit, lambda: 1, BrokenExecutor)

    monkeypatch.setattr(run, "local_workers", workers)


@pytest.fixture
def analysed(in_process, tiny_result, monkeypatch):
    """The settings of each analysis that was asked for. It is neither done nor drawn."""
    calls = []
    monkeypatch.setattr(job, "analyse_cine", lambda study, contours, settings: calls.append(settings) or tiny_result)
    monkeypatch.setattr(job, "write_report", lambda folder: None)
    monkeypatch.setattr(job, "write_thumbnail", lambda result, path: path.touch())
    return calls


def batch(cohort, out, *options):
    return main(["batch", str(cohort), "-o", str(out), *options])


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def finished(out):
    return [row["study"] for row in table(out / "global.csv") if row["status"] != "failed"]


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_a_cohort_gives_results_tables_and_an_index(cohort, tiny_result, tagged, tmp_path, in_process, capsys):
    folder, out = cohort("good", ODD_NAME), tmp_path / "out"
    (folder / ODD_NAME / "contours" / "Jo Doe.nrrd").write_text("damaged")
    write_series(tagged.scan.tagged[1], folder / "tagged")
    assert batch(folder, out, "--method", "harp") == 1

    bad, good, tags = table(out / "global.csv")
    assert (bad["study"], bad["status"]) == ("'" + ODD_NAME, "failed")
    assert bad["messages"].startswith("[path] cannot be read")
    assert float(good["ef_percent"]) == pytest.approx(tiny_result.measures["ef_percent"], abs=1e-4)
    summary = json.loads((out / "studies/tagged/tags/summary.json").read_text())
    assert (float(tags["gcs_percent"]), summary["settings"]["method"]) == (summary["gcs_percent"], "harp")

    page = (out / "index.html").read_text(encoding="utf-8")
    assert page.index("=1+1 &lt;b&gt;&amp;") < page.index("<h2>good")
    for link in ("thumbnails/good.cine.jpg", "thumbnails/tagged.tags.jpg", "studies/good/cine/report.html"):
        assert f'"{link}"' in page
        assert (out / link).stat().st_size > 1000
    assert not any(b"Jo Doe" in content or bytes(tmp_path) in content for content in contents(out).values())
    told = capsys.readouterr().err
    assert "[3/3] tagged: tags" in told
    assert "Jo Doe.nrrd" in told


def test_a_study_without_contours_is_drafted_and_marked(synthetic, result, tmp_path, in_process):
    shutil.copytree(synthetic.dicom, tmp_path / "cohort" / "bare")
    assert batch(tmp_path / "cohort", tmp_path / "out") == 0
    (row,) = table(tmp_path / "out" / "global.csv")
    assert (row["contours"], row["status"]) == ("drafted", "doubtful")
    assert float(row["ef_percent"]) == pytest.approx(result.measures["ef_percent"], abs=4)
    assert len(table(tmp_path / "out" / "segments.csv")) == 17


def test_the_segment_table_has_the_columns_of_every_study(tmp_path):
    rows = []
    for name, text in (("a;=1", "segment,x\n1,-2.5\n"), ("b", "segment,y\n1,\n2,wall\n")):
        place = Place.in_draft(tmp_path / name, "cine")
        place.result.mkdir(parents=True)
        (place.result / "segments.csv").write_text(text)
        rows.append(Row(name, "cine", [], place))
    write_tables(rows, tmp_path)
    cells = [[row[key] for key in ("study", "segment", "x", "y")] for row in table(tmp_path / "segments.csv")]
    assert cells == [["a;'=1", "1", "-2.5", ""], ["b", "1", "", ""], ["b", "2", "", "wall"]]


def test_only_what_changed_is_done_again(cohort, tmp_path, analysed):
    folder, out = cohort("a", "b"), tmp_path / "out"

    def redone(*options):
        analysed.clear()
        assert batch(folder, out, *options) == 0
        assert finished(out) == ["a", "b"]
        return len(analysed)

    assert [redone(), redone(), redone("--method", "pf")] == [2, 0, 0]
    for changed in ("a/contours/4ch.nrrd", "b/dicom/series001/003.dcm"):
        os.utime(folder / changed, (1, 1))
        assert redone() == 1
    shutil.rmtree(out / "studies/a")
    assert [redone(), redone("--overwrite"), redone("--frame", "1")] == [1, 2, 2]
    assert analysed[0].frame == 1


def test_a_study_that_now_fails_keeps_its_folder_but_leaves_the_tables(cohort, tmp_path, analysed):
    folder, out = cohort("a"), tmp_path / "out"
    batch(folder, out)
    before = contents(out / "studies")
    shutil.rmtree(folder / "a/dicom")
    assert batch(folder, out) == 1
    assert (finished(out), contents(out / "studies")) == ([], before)


def test_folders_that_are_not_ours_are_left_alone(cohort, tmp_path, analysed, capsys):
    folder, out = cohort("a"), tmp_path / "out"
    batch(folder, out)
    (out / "studies/a/cine/notes.txt").write_text("mine")
    before = contents(out / "studies"), contents(folder)
    for target, cause in (
        (out, "move that away"),
        (folder, "no earlier result"),
        (folder / "a/out", "within the study"),
    ):
        assert batch(folder, target, "--overwrite") == 1
        assert cause in capsys.readouterr().err
    with opened_store(out):
        assert batch(folder, out) == 1
    assert "Another run" in capsys.readouterr().err
    assert (contents(out / "studies"), contents(folder)) == before


def test_a_full_disk_stops_the_run_and_leaves_earlier_results_whole(cohort, tmp_path, analysed, monkeypatch, capsys):
    def full(result, path):
        raise OSError(errno.ENOSPC, "No space left on device")

    folder, out = cohort("a"), tmp_path / "out"
    batch(folder, out)
    before = contents(out)
    monkeypatch.setattr(job, "write_thumbnail", full)
    assert batch(folder, out, "--overwrite") == 1
    assert "No space left" in capsys.readouterr().err
    assert contents(out) == before


@pytest.mark.parametrize("renames", range(1, 5))
def test_a_move_that_was_cut_off_is_completed(cohort, tmp_path, analysed, monkeypatch, renames):
    folder, out = cohort("a"), tmp_path / "out"
    batch(folder, out)
    with opened_store(out) as store:
        draft = job.do_study(Entry("a", (folder / "a",), options={"frame": 1}), store, False).draft
        left = iter(range(renames))
        with monkeypatch.context() as patch:
            for name in ("rename", "replace"):
                patch.setattr(Path, name, lambda path, target: (next(left), os.replace(path, target)))  # noqa: PTH105
            with pytest.raises(StopIteration):
                store.accept(draft, "a")
        shutil.copytree(out, tmp_path / "killed")
    analysed.clear()
    assert batch(folder, tmp_path / "killed", "--frame", "1") == 0
    assert not analysed
    assert read_result(tmp_path / "killed/studies/a/cine").planes


def test_a_study_that_crashes_its_worker_fails_alone():
    entries = [Entry(name) for name in ("a", "poison", "b")]
    with local_workers(2, 1) as real:

        def submit(_, entry, *__):
            return real.submit(os._exit, 1) if entry.name == "poison" else real.submit(Outcome, entry)

        outcomes = dict(run._outcomes(entries, Workers(submit, real.capacity, real.crash), None, overwrite=False))
    assert [len(outcomes[index].failures) for index in range(3)] == [0, 1, 0]


def started(*arguments):
    return psutil.Popen([sys.executable, "-m", *map(str, arguments)], stderr=subprocess.PIPE, text=True)


def read_until(process, words):
    return next(line for line in process.stderr if words in line)


def test_a_killed_run_takes_its_workers_along_and_resumes(cohort, tmp_path, analysed):
    folder, out = cohort("a", "b", "c"), tmp_path / "out"
    with started("cardiacmotion", "batch", folder, "-o", out, "--workers", 1) as command:
        read_until(command, "[1/3]")
        command.kill()
        command.communicate(timeout=60)  # the workers share this pipe, so it ends only when they have
    first = contents(out / "studies/a")
    assert read_result(out / "studies/a/cine").planes
    assert batch(folder, out) == 0
    assert (finished(out), contents(out / "studies/a")) == (["a", "b", "c"], first)
    assert not list(out.rglob("drafts"))


@pytest.mark.parametrize("address", ["nonsense://", "127.0.0.1", "127.0.0.1:port"])
def test_a_mistyped_scheduler_is_named(cohort, tmp_path, capsys, address):
    assert batch(cohort("a"), tmp_path / "out", "--scheduler", address) == 1
    assert "is not a scheduler's address" in capsys.readouterr().err


def test_a_cluster_finishes_although_a_worker_is_killed(cohort, tiny_result, tmp_path):
    from distributed import Client, LocalCluster

    folder, out = cohort("a", "b", "c"), tmp_path / "out"
    scheduler = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", protocol="tcp")
    with scheduler, Client(scheduler) as client, ThreadPoolExecutor(1) as thread:
        options = ["--nthreads", 1, "--no-nanny", "--no-dashboard", "--host", "127.0.0.1", "--memory-limit", 0]
        options += ["--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path]
        workers = [started("distributed.cli.dask_worker", scheduler.scheduler_address, *options) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            status = thread.submit(batch, folder, out, "--scheduler", scheduler.scheduler_address)
            while not (status.done() or all(client.processing().values())):
                wait([status], 0.05)
            assert not status.done()
            workers[0].kill()
            assert status.result(timeout=300) == 0
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
                worker.communicate()
    values = [float(row["ef_percent"]) for row in table(out / "global.csv")]
    assert values == pytest.approx([tiny_result.measures["ef_percent"]] * 3, abs=1e-4)
