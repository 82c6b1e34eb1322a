"""Our figures and files, against those of other tools."""

import os
import statistics
from pathlib import Path

import duckdb
import igraph
import networkx
import pandas
import polars
import pytest
from ndlib.models import ModelConfig, epidemics

import townsfolk

DATA = Path(os.environ.get("TOWNSFOLK_DATA", Path(__file__).parents[4] / "shared/data"))


def assert_same_statistics(ours, graph, trait):
    community = {row["npc"]: row["community"] for row in ours.members.to_pylist()}
    groups = networkx.utils.groups({node: node if own is None else own for node, own in community.items()})
    placed = [node for node in graph if community[node] is not None]
    labels = [
        pandas.factorize(pandas.Series(values))[0].tolist()
        for values in zip(*((community[node], graph.nodes[node][trait]) for node in placed), strict=True)
    ]
    theirs = {
        "edges": graph.number_of_edges(),
        "modularity": networkx.community.modularity(graph, groups.values(), weight=None),
        "clustering": networkx.average_clustering(graph),
        "transitivity": networkx.transitivity(graph),
        "degree_assortativity": networkx.degree_assortativity_coefficient(graph),
        "components": networkx.number_connected_components(graph),
        "bridges": len(list(networkx.bridges(graph))),
        "edges_between": sum(community[a] != community[b] for a, b in graph.edges),
        "assortativity": networkx.attribute_assortativity_coefficient(graph, trait),
        "nmi": igraph.compare_communities(*labels, method="nmi"),
        "ari": igraph.compare_communities(*labels, method="adjusted_rand"),
    }
    figures = {**ours, **ours["traits"][trait]}
    assert {key: figures[key] for key in theirs} == pytest.approx(theirs, abs=1e-9)
    assert ours["degrees"] == networkx.degree_histogram(graph)


@pytest.mark.skipif(not DATA.is_dir(), reason="the public data is not here")
@pytest.mark.parametrize(
    ("file", "trait"), [("karate.gml", "gt"), ("dolphins.gml", "gt"), ("football.gml", "value")]
)
def test_the_statistics_of_real_graphs_are_those_of_networkx_and_igraph(file, trait):
    path = DATA / "graphs" / file
    graph = networkx.relabel_nodes(networkx.read_gml(path), str)
    assert_same_statistics(townsfolk.communities(path), graph, trait)


def test_networkx_reads_the_graphml_and_finds_the_same_friendships():
    run = townsfolk.run("communities", npcs=200, duration="25m", set={"record.ties_every": "never"})
    written, ties = networkx.read_graphml(run.folder / "ties.graphml"), run.ties()
    written = networkx.relabel_nodes(written, dict(written.nodes(data="name")))
    assert set(written.edges(data="rank")) == set(ties.edges(data="rank"))
    assert all(
        level == pytest.approx(ties[a][b]["level"], abs=0.01) for a, b, level in written.edges(data="level")
    )
    ties.remove_edges_from([(a, b) for a, b, level in ties.edges(data="level") if level < 20])
    assert_same_statistics(run.communities(), ties.to_undirected(reciprocal=True), "camp")


def test_the_null_is_that_of_igraphs_rewiring_and_leiden():
    networkx.write_edgelist(networkx.powerlaw_cluster_graph(300, 3, 0.6, seed=1), "graph", data=False)
    graph, best = igraph.Graph.Read_Edgelist("graph", directed=False), []
    for _ in range(10):
        graph.rewire(20 * graph.ecount())
        best.append(max(graph.community_leiden("modularity", n_iterations=-1).modularity for _ in range(10)))
    assert townsfolk.communities("graph")["null_modularity"] == pytest.approx(statistics.mean(best), abs=0.01)


def test_pandas_polars_and_duckdb_read_every_table_whole_or_in_parts():
    simulation = townsfolk.Simulation(npcs=100, duration="2m", out="run", csv=True)
    simulation.step("1m")
    rows = len(simulation.table("tellings"))
    assert len(pandas.read_parquet("run/tellings.partial")) == rows > 0
    assert duckdb.sql("select count(*) from 'run/tellings.partial/*.parquet'").fetchall() == [(rows,)]
    with pytest.warns(UserWarning, match="incomplete"):
        assert len(townsfolk.open_run("run").table("tellings")) == rows
    run = simulation.run()
    for name in run.tables:
        table, path = run.table(name), f"run/{name}.parquet"
        shapes = [pandas.read_parquet(path), pandas.read_csv(f"run/{name}.csv"), polars.read_parquet(path)]
        shapes += [duckdb.sql(f"from '{path}'").df(), polars.from_arrow(table)]
        assert {frame.shape for frame in shapes} == {table.shape}
    new = duckdb.sql(
        "select count(*) from 'run/tellings.parquet' where outcome = 'new' and speaker is not null"
    )
    assert new.fetchall() == [(run.summary["tellings"]["new"],)]


def ndlib(model, graph, sources, steps, thresholds=None, seed=None, **parameters):
    """How many have ever had it, at the start and after each step."""
    model, settings = model(graph, seed=seed), ModelConfig.Configuration()
    settings.add_model_initial_configuration("Infected", sources)
    for name, value in parameters.items():
        settings.add_model_parameter(name, value)
    for node in graph if thresholds else ():
        settings.add_node_configuration("threshold", node, thresholds)
    model.set_initial_status(settings)
    return [
        len(graph) - step["node_count"][0] for step in model.iteration_bunch(steps + 1, progress_bar=False)
    ]


def on_a_graph(graph, **spread):
    networkx.write_edgelist(graph, "graph", data=False)
    return {"tick": 1, "duration": 40, "record": {"every": 1}, "space": {"graph": "graph"}, "spread": spread}


def test_the_threshold_model_takes_the_same_steps_as_ndlibs():
    graph, sources = networkx.watts_strogatz_graph(400, 8, 0.1, seed=1), list(range(0, 60, 3))
    run = townsfolk.run(on_a_graph(graph, model="threshold", threshold=0.3, sources=sources))
    told = run.table("tellings").to_pandas().dropna(subset="speaker").seconds
    ours = [len(sources) + int((told < step).sum()) for step in range(41)]
    assert ours == ndlib(epidemics.ThresholdModel, graph, sources, 40, thresholds=0.3) and ours[-1] > 100


def test_sir_has_the_mean_curve_of_ndlibs():
    graph, sources, runs = networkx.barabasi_albert_graph(300, 3, seed=1), list(range(100, 110)), 400
    scenario = on_a_graph(graph, model="sir", chance=0.08, recovery=0.25, sources=sources)
    series = (
        townsfolk.sweep(scenario, seeds=runs).series.to_pandas().query("measure == 'facts.rumor.reached'")
    )
    ours = series.pivot(index="run", columns="seconds", values="value")
    curves = (
        ndlib(epidemics.SIRModel, graph, sources, 40, seed=seed, beta=0.08, gamma=0.25)
        for seed in range(runs)
    )
    theirs = pandas.DataFrame(curves)
    for step in (1, 3, 6, 12, 40):
        error = ((ours[step].var() + theirs[step].var()) / runs) ** 0.5
        assert abs(ours[step].mean() - theirs[step].mean()) < 3.5 * error < 0.1 * theirs[step].mean()
