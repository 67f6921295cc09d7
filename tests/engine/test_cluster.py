"""A real Dask scheduler and workers, all on the loopback address."""

import os
import signal
import socket
import sys
import time
from functools import partial
from threading import Event

import numpy as np
import pandas as pd
import pytest

import regtui
from regtui.data.opening import frame_source, open_source
from regtui.data.origin import Origin
from regtui.engine import cluster as clusters
from regtui.engine.cluster import executor_for
from regtui.engine.executors import Scan, Threads
from regtui.engine.reducers import Moments, Sum
from regtui.errors import UserError
from regtui.work import Cancelled, cancellable

distributed = pytest.importorskip("distributed")

PRIVATE = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **PRIVATE) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def source(tmp_path):
    rng = np.random.default_rng(0)
    (folder := tmp_path / "data").mkdir()
    for index in range(20):
        pd.DataFrame({"x": rng.normal(size=50)}).to_parquet(folder / f"{index:02}.parquet")
    return open_source(Origin(str(folder)), memory=0)


def summarised(executor, source, before=lambda batch: None):
    """Lambdas travel whole, so the workers need not import this file."""
    reducers = [Moments(lambda batch: batch.column("x").values), Sum(lambda batch: [batch.rows.start])]
    return executor.run(Scan(source, ["x"]), lambda batch: before(batch) or batch, reducers)


def test_bundled_items_each_come_back_once_and_in_order(client):
    assert list(executor_for(client).map(lambda item: -item, range(333))) == list(range(0, -333, -1))


def test_workers_give_the_very_answer_of_threads(client, source):
    expected = summarised(Threads(), source)
    assert expected[1] == list(range(0, 1000, 50))
    for scheduler in (client, client.scheduler.address):
        assert summarised(executor_for(scheduler), source) == expected
    processes = set(executor_for(client).stream(Scan(source, ["x"]), lambda batch: os.getpid()))
    assert os.getpid() not in processes and client.status == "running"


def test_data_that_is_only_here_is_worked_on_here(client):
    scan = Scan(frame_source(pd.DataFrame({"x": [1.0]})), ["x"])
    assert list(executor_for(client).stream(scan, lambda batch: os.getpid())) == [os.getpid()]


def test_a_file_that_was_unpacked_here_is_worked_on_here(client, tmp_path):
    pd.DataFrame({"x": np.arange(50.0)}).to_csv(path := tmp_path / "data.csv.gz", index=False)
    scan = Scan(open_source(Origin(str(path)), memory=0), ["x"])
    assert set(executor_for(client).stream(scan, lambda batch: os.getpid())) == {os.getpid()}


def test_an_error_on_a_worker_arrives_as_it_was(client, source):
    def refuse(batch):
        raise UserError("No.", "Try again.")

    with pytest.raises(UserError, match=r"^No\. Try again\.$"):
        summarised(executor_for(client), source, refuse)


def test_another_version(client, source, monkeypatch):
    monkeypatch.setattr(regtui, "__version__", "0.0.1")
    with pytest.raises(UserError, match=r"The worker at tcp://127.* but this is regtui 0\.0\.1"):
        summarised(executor_for(client), source)


def test_a_path_that_the_workers_lack(client, source, tmp_path):
    (tmp_path / "data").rename(tmp_path / "elsewhere")
    with pytest.raises(UserError, match=r"cannot see .*00\.parquet.*shared filesystem"):
        summarised(executor_for(client), source)


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGKILL")
def test_a_worker_killed_in_mid_pass_changes_nothing(client, source, tmp_path):
    def die_once(mark, batch):
        if batch.rows.start == 500 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    found = summarised(executor_for(client), source, partial(die_once, tmp_path / "died"))
    assert (tmp_path / "died").exists() and found == summarised(Threads(), source)


def test_a_scheduler_with_no_workers_and_then_none_at_all(source, monkeypatch):
    monkeypatch.setattr(clusters, "PATIENCE", 1)
    with distributed.LocalCluster(n_workers=0, **PRIVATE) as cluster:
        executor = executor_for(cluster.scheduler_address)
        with pytest.raises(UserError, match="has no workers"):
            summarised(executor, source)
    with pytest.raises(UserError, match="was lost"):
        summarised(executor, source)


@pytest.mark.parametrize("local", [False, True])
def test_nobody_answers(source, monkeypatch, local):
    source = frame_source(pd.DataFrame({"x": [1.0]})) if local else source
    monkeypatch.setattr(clusters, "PATIENCE", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="No Dask scheduler answers at tcp://127"):
            summarised(executor_for(f"tcp://127.0.0.1:{silent.getsockname()[1]}"), source)


def test_without_dask_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r'pip install "dask\[distributed\]"'):
        executor_for("tcp://127.0.0.1:8786")


def test_a_fit_with_a_scheduler_runs_on_its_workers_even_if_the_data_is_small(client, source, tmp_path):
    with distributed.get_task_stream(client) as record:
        fit = regtui.lm("x ~ 1", tmp_path / "data", scheduler=client)
    assert any("regtui" in str(task["key"]) for task in record.data)
    assert fit.tidy()["estimate"][0] == pytest.approx(pd.read_parquet(tmp_path / "data")["x"].mean())


def test_a_pass_that_is_given_up_leaves_no_work_on_the_cluster(client, tmp_path):
    def wait(item):
        while not (tmp_path / "go").exists():
            time.sleep(0.01)

    stop = Event()
    stop.set()
    with distributed.Client(client.scheduler.address, set_as_default=False) as own:
        with pytest.raises(Cancelled), cancellable(stop):
            list(executor_for(own).map(wait, range(50)))
        (tmp_path / "go").touch()
        deadline = time.monotonic() + 30
        while own.futures:
            assert time.monotonic() < deadline
            time.sleep(0.01)


def test_a_client_that_was_closed_is_named(client, source):
    other = distributed.Client(client.scheduler.address, set_as_default=False)
    other.close()
    with pytest.raises(UserError, match="was lost"):
        summarised(executor_for(other), source)


def test_a_scheduler_is_an_address_or_a_client():
    with pytest.raises(UserError, match="an address or a Dask Client"):
        executor_for(8786)
