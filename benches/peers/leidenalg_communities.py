"""The communities of a graph and of its rewired null, by leidenalg and igraph.

`export FILE` writes the mutual friends at the end of the run in ./run as an edge list.
`find FILE` does what `townsfolk communities FILE` does, but for the other statistics.
"""

import json
import sys

import igraph
import leidenalg

SWAPS = 5


def export(file: str) -> dict[str, float]:
    import pandas

    ties = pandas.read_parquet("run/ties.parquet", filters=[("level", ">=", 20)])
    names = pandas.Index(pandas.read_parquet("run/npcs.parquet").name)
    last = ties[ties.seconds == ties.seconds.max()]
    arcs = set(zip(names.get_indexer(last.npc), names.get_indexer(last.toward), strict=True))
    pairs = sorted((a, b) for a, b in arcs if a < b and (b, a) in arcs)
    with open(file, "w") as out:
        out.writelines(f"{a} {b}\n" for a, b in pairs)
    return {"edges": len(pairs)}


def modularity(graph: igraph.Graph) -> float:
    return leidenalg.find_partition(graph, leidenalg.ModularityVertexPartition, n_iterations=2, seed=0).modularity


def find(file: str) -> dict[str, float]:
    graph = igraph.Graph.Read_Edgelist(file, directed=False)
    found = modularity(graph)
    graph.rewire(SWAPS * graph.ecount())
    return {"modularity": found, "null_modularity": modularity(graph)}


if __name__ == "__main__":
    print(json.dumps({"export": export, "find": find}[sys.argv[1]](sys.argv[2])))
