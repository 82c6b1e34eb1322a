//! Who is there, and how they meet: in a space, by a trace, or on a graph that is read or generated.

use townsfolk_runtime::{Clock, Graph, Network, NpcId, Tick, Trace};

use crate::document::{Fault, KeyPath};
use crate::ground::Ground;
use crate::keys::baselines::Gives;
use crate::keys::file::File;
use crate::people::People;
use crate::readers::graph::GraphFile;
use crate::readers::trace::Contacts;
use crate::{Roster, Source, Span};

const DEFAULT_DURATION: Span = Span::seconds(600);

pub(crate) struct Setting {
    pub roster: Roster,
    pub ground: Ground,
    pub network: Option<Network>,
    /// Where a run ends if the scenario does not say.
    pub natural_end: Tick,
    /// The graph of starting ties.
    pub ties: Option<GraphFile>,
}

fn read_graph(key: &str, path: Option<&mut String>, source: &mut Source) -> Result<Option<GraphFile>, Fault> {
    let read = |path: &mut String| source.table(path).and_then(|(name, text)| GraphFile::read(name, text));
    path.map(read).transpose().map_err(|problem| KeyPath::of(key).blame(problem))
}

impl Setting {
    pub fn new(
        file: &mut File,
        mut people: People,
        clock: Clock,
        source: &mut Source,
        notes: &mut Vec<String>,
    ) -> Result<Self, Fault> {
        let given = [
            ("size", file.space.size.is_some()),
            ("map", file.space.map.is_some()),
            ("grid", file.space.grid.is_some()),
            ("contacts", file.space.contacts.is_some()),
            ("graph", file.space.graph.is_some()),
        ];
        let generated = file.graph.clone().filter(|keys| keys.gives == Gives::Contacts);
        if let Some((key, _)) = given.into_iter().find(|key| key.1 && generated.is_some()) {
            let help = "keep one, or set `graph.gives = \"ties\"`";
            return Err(KeyPath::of("space")
                .join(key)
                .refuse(format_args!("`{key}` and [graph] both say how people meet"), help));
        }
        if file.space.shuffle && file.space.contacts.is_none() {
            return Err(KeyPath::of("space.shuffle")
                .refuse("only a trace has times to shuffle", "name one in `contacts`"));
        }
        if let [(one, _), (other, _), ..] = given.into_iter().filter(|key| key.1).collect::<Vec<_>>()[..] {
            return Err(KeyPath::of("space")
                .join(other)
                .refuse(format_args!("`{one}` and `{other}` both say how people meet"), "keep one"));
        }
        let ties = read_graph("ties.file", file.ties.file.as_mut(), source)?;
        let graph = read_graph("space.graph", file.space.graph.as_mut(), source)?;
        // A graph of ties also says who is there, if nothing else does.
        let cast = ties.as_ref().filter(|_| people.is_open());
        if file.npcs.is_some() && (graph.is_some() || cast.is_some() || file.space.contacts.is_some()) {
            return Err(KeyPath::of("npcs")
                .refuse("the people come from a file, and cannot be scaled", "remove this"));
        }

        let (seed, mut natural_end) = (file.seed.0, DEFAULT_DURATION.tick(clock));
        let (roster, ground, network) = if let Some(keys) = generated {
            file.npcs.map_or(Ok(()), |npcs| crate::ground::resize(&mut people, npcs.0))?;
            let roster = people.roster(seed)?;
            let network = crate::generated::network(&keys, &roster, seed)?;
            (roster, Ground::nowhere(), Some(network))
        } else if let Some(graph) = graph {
            let roster = people.roster_of(&graph.people, seed, notes)?;
            let ids = graph.ids(&roster)?;
            let graph = Graph::new(graph.edges.iter().map(|edge| edge.ends.map(|end| ids[end]).into()));
            (roster, Ground::nowhere(), Some(Network::Graph(graph.into())))
        } else if let Some(path) = &mut file.space.contacts {
            let blame = |problem| KeyPath::of("space.contacts").blame(problem);
            let (name, text) = source.table(path).map_err(blame)?;
            let mut contacts = Contacts::read(&name, &text, &file.space, clock, notes).map_err(blame)?;
            if file.space.shuffle {
                contacts.shuffle(seed);
            }
            let roster = people.roster_of(&contacts.people, seed, notes)?;
            let ids: Vec<NpcId> =
                contacts.people.iter().map(|person| roster.find(&person.name)).collect::<Result<_, _>>()?;
            let interval = file.space.interval.tick(clock).0.max(1);
            natural_end = contacts.rows.iter().map(|row| row.0).max().unwrap_or_default().after(interval);
            let rows = contacts.rows.iter().map(|&(tick, a, b)| (tick, ids[a as usize], ids[b as usize]));
            (roster, Ground::nowhere(), Some(Network::Trace(Trace::new(rows, interval).into())))
        } else if let Some(cast) = cast {
            people.generated[0].count = Some(cast.people.len() as u32);
            let ground = Ground::fit(file, &mut people, source, notes)?;
            people.generated[0].count = None;
            (people.roster_of(&cast.people, seed, notes)?, ground, None)
        } else {
            let ground = Ground::fit(file, &mut people, source, notes)?;
            (people.roster(seed)?, ground, None)
        };
        Ok(Self { roster, ground, network, natural_end, ties })
    }
}
