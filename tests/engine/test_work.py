"""Threads, progress and the cache."""

import os
import sys
from functools import partial
from threading import Barrier, Thread
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from regtui import work
from regtui.data import source as sources
from regtui.data.columns import Numbers
from regtui.data.opening import open_source
from regtui.data.origin import Origin
from regtui.data.source import source_of
from regtui.engine import cache
from regtui.engine.executors import Scan, Threads
from regtui.engine.reducers import Sum


def test_two_threads_can_work_out_the_same_property_of_two_objects_at_once():
    both_inside, found = Barrier(2, timeout=5), []

    class Slow:
        @work.cached_property
        def value(self):
            return [both_inside.wait()]

    other = Thread(target=lambda: found.append(Slow().value))
    other.start()
    mine = Slow()
    found.append(mine.value)
    other.join()
    assert sorted(found) == [[0], [1]] and mine.value is mine.value


def test_results_come_in_order_and_few_are_made_ahead():
    started = []
    results = work.in_order(lambda item: started.append(item) or item, range(100), ahead=3)
    assert [next(results), next(results)] == [0, 1] and len(started) <= 5
    assert list(results) == list(range(2, 100))


def test_a_pass_reports_its_share_of_the_rows_and_reads_only_the_partitions_given(tmp_path):
    for name, rows in (("a", 10), ("b", 20), ("c", 30)):
        pd.DataFrame({"x": np.ones(rows)}).to_parquet(tmp_path / name)
    source, told = open_source(Origin(str(tmp_path)), memory=0), []
    source.reader(["x"])
    (tmp_path / "b").unlink()
    with work.watching(told.append):
        scan = Scan(source, ["x"], source.partitions[::2])
        assert Threads().run(scan, lambda batch: [batch.rows], [Sum(list)]) == [[range(10), range(30, 60)]]
    assert [progress.share for progress in told] == [0, 0.25, 1]
    # With every partition ruled out, the reducers still get a batch to give an answer from.
    assert Threads().run(Scan(source, ["x"], []), len, [Sum(int)]) == [10]


def test_long_or_wide_data_is_streamed(tmp_path, monkeypatch):
    pd.DataFrame(np.ones((100, 200))).add_prefix("x").to_parquet(path := tmp_path / "wide")
    monkeypatch.setattr(sources, "SMALL", 0)
    source = open_source(Origin(str(path)), memory=100_000)
    assert not Threads().streams(Scan(source, ["x0"])) and Threads().streams(Scan(source, source.names))
    monkeypatch.setattr(sources, "MOST_ROWS_KEPT", 99)
    assert open_source(Origin(str(path))).streamed


def test_the_cache_keeps_within_the_budget_and_tells_what_it_drops(monkeypatch):
    monkeypatch.setattr(cache, "LEAST", 0)
    store, forgotten = cache.CachedSource(open_source(Origin("cars"), memory=3 * 10**6)), []
    for key in "ab":
        store.put(key, SimpleNamespace(nbytes=10**6, forget=partial(forgotten.append, key)))
    assert forgotten == ["a"] and store.find("a") is None


def test_the_cache_drops_what_was_used_longest_ago_and_spares_what_is_dear(monkeypatch):
    store = small_store(monkeypatch)
    store.put("products", np.ones(125_000), dear=True)
    for key in "abc":
        store.put(key, Numbers(np.ones(125_000)))
    assert store.keep("a", list) != []
    store.put("d", (np.ones(125_000),))
    assert [key for key in ("products", *"abcd") if store.find(key) is None] == ["b"]
    store.clear()
    assert store.size == 0 and store.find("products") is None


def small_store(monkeypatch):
    for name in ("LEAST", "USUAL"):
        monkeypatch.setattr(cache, name, 4_100_000)
    return cache.CachedSource(source_of({"x": Numbers(np.ones(1))}, Origin("test"), "test"))


@pytest.mark.parametrize("dear", [False, True])
def test_what_is_kept_is_made_once(monkeypatch, dear):
    store = small_store(monkeypatch)
    assert store.keep("key", list, dear=dear) is store.keep("key", list, dear=dear)


def test_dear_entries_give_way_beyond_their_quarter_of_the_cache(monkeypatch):
    store = small_store(monkeypatch)
    for key in "abcd":
        store.put(key, None, size=10**6, dear=True)
    for key in "xy":
        store.put(key, {"values": np.ones(125_000)})
    assert [key for key in "abcdxy" if store.keep(key, str, size=0) == ""] == ["a", "b"]


def test_an_entry_is_counted_once_and_the_newest_stays_however_large(monkeypatch):
    store = small_store(monkeypatch)
    for _ in range(3):
        store.put("same", np.ones(125_000))
    assert 10**6 <= store.size < 2 * 10**6
    store.put("huge", np.ones(10**6))
    assert store.find("same") is None and store.find("huge") is not None


def test_a_batch_that_the_recipe_passes_over_is_not_streamed(tmp_path):
    for name in "ab":
        pd.DataFrame({"x": np.ones(5)}).to_parquet(tmp_path / name)
    scan = Scan(open_source(Origin(str(tmp_path)), memory=0), ["x"])
    assert list(Threads().stream(scan, lambda batch: batch.rows.start or None)) == [5]


@pytest.mark.skipif(sys.platform != "linux" or work.THREADS < 2, reason="needs two of Linux's cores")
def test_the_pools_threads_share_no_core_and_the_caller_keeps_all_of_its_own():
    allowed, all_inside = os.sched_getaffinity(0), Barrier(work.THREADS, timeout=5)

    def own_cores(_):
        all_inside.wait()
        return os.sched_getaffinity(0)

    shares = work.spread(own_cores, range(work.THREADS))
    assert sorted(core for share in shares for core in share) == sorted(allowed)
    assert os.sched_getaffinity(0) == allowed
