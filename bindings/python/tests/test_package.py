"""The package, as a researcher uses it."""

import doctest
import gc
import multiprocessing
import os
import pickle
import re
import signal
import sys
import threading
import time
from datetime import timedelta
from pathlib import Path

import numpy
import pandas
import pytest

import townsfolk


def test_python_and_the_command_line_give_one_digest_and_one_record(command):
    run = townsfolk.run("town", seed=1, duration="3m", npcs=500, set={"ties.agree": 6})
    theirs = command("run town --seed 1 --for 3m --npcs 500 --set ties.agree=6 --threads 2 --out theirs")
    assert run.summary["digest"] == theirs["digest"]
    assert all(run.table(name).equals(townsfolk.open_run("theirs").table(name)) for name in run.tables)
    assert run.communities() == command("communities theirs")
    assert run.cascade("fire") == command("cascades theirs fire")


def test_stepping_and_looking_change_nothing():
    simulation = townsfolk.Simulation("lumberjack")
    simulation.step()
    simulation.step(ticks=9)
    simulation.step(timedelta(seconds=29))
    assert simulation.seconds == 30 and simulation.names == ["Bob", "Teddy", "Hope"]
    assert [
        belief["source"] for belief in simulation.npc("Bob")["beliefs"] if belief["fact"] == "felling"
    ] == [None]
    assert simulation.figures()["tellings.witnessed"] == simulation.summary()["tellings"]["witnessed"]
    early = simulation.table("tellings")
    run = simulation.run()
    assert run.summary["digest"] == townsfolk.run("lumberjack", record=False).summary["digest"]
    assert 0 < len(early) < len(run.table("tellings")) and run.table("tellings")[: len(early)].equals(early)
    assert "Bob tells Teddy" in str(run.why_believes("Teddy", "felling"))


def test_interventions_are_in_the_scenario_that_repeats_the_run(command):
    with townsfolk.Simulation(npcs=100, out="kept") as simulation:
        simulation.step("20s")
        simulation.intervene(plant="The well is dry", to="guard 1")
        simulation.step(1)
        assert "The well is dry" in [belief["text"] for belief in simulation.npc("guard 1")["beliefs"]]
        with pytest.raises(townsfolk.InputError, match="did you mean `agree`"):
            simulation.intervene(set={"ties.agre": 1}, remove="guard 2")
        simulation.intervene(set={"ties.agree": numpy.float32(2)}, remove=["guard 1"])
        assert not simulation.npc("guard 1")["present"] and simulation.npc("guard 2")["present"]
        simulation.save("save")
        simulation.step("11m")
    digest = simulation.finish().summary["digest"]
    assert command("run kept/scenario.toml --no-record")["digest"] == digest
    assert townsfolk.Simulation.resume("save", duration="11m").run().summary["digest"] == digest
    assert "guard 1 removed" in Path("kept/report.html").read_text("utf-8")
    futures = townsfolk.what_if("save", plant={"name": "wolf", "radius": 99}, duration=5)
    assert (
        futures["figures"]["facts.wolf.reached"]["after"]
        == futures.what_if.summary["facts"]["wolf"]["reached"]
        > 0
    )


def test_a_sweep_takes_a_grid_a_frame_or_an_array_and_has_the_rows_of_the_command(command):
    command("sweep sir --npcs 200 --vary spread.chance=0.1,0.3 --seeds 3 --out theirs")
    designs = [
        {"vary": {"spread.chance": numpy.array([0.1, 0.3])}},
        {"table": pandas.DataFrame({"spread.chance": [0.1, 0.3]})},
        {"table": [{"spread.chance": 0.1}, {"spread.chance": 0.3}]},
        {"table": numpy.array([[0.1], [0.3]]), "keys": ["spread.chance"]},
    ]
    for design in designs:
        results = townsfolk.sweep("sir", npcs=200, seeds=3, **design).results
        assert results.to_pandas().equals(pandas.read_parquet("theirs/results.parquet"))
    told, seen = [], townsfolk.run("sir", seed=99)
    vary = {"spread.chance": townsfolk.Range(0.02, 0.3)}
    fit = townsfolk.sweep(
        "sir", vary=vary, samples=14, seeds=2, observed=seen, progress=lambda *n: told.append(n)
    )
    assert fit["points"][fit["best"]]["values"]["spread.chance"] == pytest.approx(0.1, abs=0.025)
    assert told[-1] == (28, 28)


def test_bad_input_is_a_value_error_that_names_the_fix():
    with pytest.raises(ValueError, match="did you mean `lumberjack`"):
        townsfolk.run("lumberjak")
    with pytest.raises(townsfolk.InputError, match="a time such as"):
        townsfolk.run(duration="soon")
    with pytest.raises(townsfolk.InputError, match="use one of: .*tellings"):
        townsfolk.run("lumberjack").table("telling")
    with pytest.warns(UserWarning, match="no event happens"):
        townsfolk.run({"duration": 1, "event": [{"time": 9}]})


def test_a_temporary_record_goes_with_its_run_and_nothing_is_left_behind():
    run = townsfolk.run("lumberjack")
    folder = run.folder
    assert run.table("npcs").num_rows == 3
    del run
    gc.collect()
    assert not folder.exists() and not os.listdir()


def test_another_thread_runs_while_a_world_steps():
    simulation = townsfolk.Simulation(npcs=1000, record=False)
    stepping = threading.Thread(target=simulation.step, args=("10m",))
    stepping.start()
    moments = set()
    while stepping.is_alive():
        moments.add(simulation.seconds)
    assert any(0 < seconds < 600 for seconds in moments)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_stops_a_year_long_run_and_a_sweep_and_both_go_on():
    signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # A shell's background job starts with it ignored.

    def interrupt(work):
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            work()
            time.sleep(60)

    simulation = townsfolk.Simulation(npcs=100, record=False)
    interrupt(lambda: simulation.step("1y"))
    simulation.step("1s")
    assert (
        simulation.summary()["digest"]
        == townsfolk.run(npcs=100, duration=simulation.seconds).summary["digest"]
    )
    for _ in range(2):
        interrupt(lambda: townsfolk.sweep(npcs=100, duration="1y", out="sweep"))


def count_communities(seed):
    return townsfolk.run("sir", seed=seed, npcs=200).communities()["count"]


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_it_works_in_forked_processes():
    expected = [count_communities(seed) for seed in (1, 2)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(count_communities, (1, 2)).get(60) == expected


def test_the_examples_of_the_manual_run():
    assert doctest.testmod(townsfolk) == (0, 3)
    page = (Path(__file__).parents[3] / "docs/python.md").read_text("utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)  # noqa: S102
    assert len(names["means"]) == 3


def test_a_report_and_a_pickled_run_outlast_the_run():
    report, pickled = townsfolk.run("lumberjack").report(), pickle.dumps(townsfolk.run("lumberjack"))
    gc.collect()
    assert "Bob" in report.read_text("utf-8") and pickle.loads(pickled).table("npcs").num_rows == 3


def test_a_step_that_would_do_nothing_is_an_error():
    simulation = townsfolk.Simulation("sir", npcs=200, set={"stop": "time >= 3", "record.every": 1})
    with pytest.raises(townsfolk.InputError, match="shorter than a tick"):
        simulation.step("1ms")
    simulation.step("9s")
    with pytest.raises(townsfolk.InputError, match="has stopped"):
        simulation.step()


def test_graphs_and_data_frames_are_taken_as_they_are():
    run = townsfolk.run("town", npcs=200, duration="1m")
    assert townsfolk.communities(run.ties())["edges"] == run.communities()["edges"]
    keys = {"spread": {"chance": 0.3}, "stop": None}
    rate = townsfolk.run("sir", npcs=200, seed=3, set=keys).summary["measures"]["attack_rate"]
    seen = pandas.DataFrame({"attack_rate": [rate]})
    sweep = townsfolk.sweep(
        "sir", npcs=200, seed=3, seeds=1, vary={"spread.chance": [0.01, 0.3]}, observed=seen
    )
    assert sweep.results["score"].to_pylist()[1] == 0
