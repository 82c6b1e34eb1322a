//! The ties of a world, and the file `ties.graphml`.

use std::io::{self, Write};

use quick_xml::escape::escape;
use townsfolk_agents::{Npc, Tie};
use townsfolk_runtime::{Error, NpcId, World};
use townsfolk_scenario::Town;

/// Every tie as it stands now, with the NPC who holds it, in order of holder and then of object.
pub fn ties<'a>(
    world: &'a mut World,
    town: &Town,
) -> Result<impl Iterator<Item = Result<(NpcId, Tie), Error>> + use<'a>, Error> {
    let (now, rules) = (world.now(), town.tie_rules());
    Ok(world.each_agent::<Npc>()?.flat_map(move |agent| match agent {
        Ok((id, npc)) => {
            let mut ties: Vec<Tie> = npc.ties().iter(now, &rules).collect();
            ties.sort_by_key(|tie| tie.to);
            ties.into_iter().map(|tie| Ok((id, tie))).collect()
        }
        Err(error) => vec![Err(error)],
    }))
}

/// Text as XML holds it. XML has no way to write most control characters.
fn text(text: &str) -> String {
    escape(text.replace(
        |c: char| (c < ' ' && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{FFFE}' | '\u{FFFF}'),
        "\u{FFFD}",
    ))
    .into_owned()
}

/// A directed graph with each agent's name and traits on its node, and `level` and `rank` on each edge.
pub(crate) fn write_graphml(out: &mut impl Write, world: &mut World, town: &Town) -> io::Result<()> {
    let (roster, rules, traits) = (&town.roster, town.tie_rules(), town.roster.trait_names());
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">"
    )?;
    let mut key = |id: &str, of: &str, name: &str, form: &str| {
        writeln!(out, "<key id=\"{id}\" for=\"{of}\" attr.name=\"{}\" attr.type=\"{form}\"/>", text(name))
    };
    key("name", "node", "name", "string")?;
    for (at, &name) in traits.iter().enumerate() {
        key(&format!("t{at}"), "node", if name == "name" { "trait_name" } else { name }, "string")?;
    }
    key("level", "edge", "level", "double")?;
    key("rank", "edge", "rank", "string")?;
    writeln!(out, "<graph edgedefault=\"directed\">")?;

    let node = |out: &mut dyn Write, id: NpcId| {
        write!(out, "<node id=\"{id}\"><data key=\"name\">{}</data>", text(&roster.name(id).to_string()))?;
        for (at, value) in
            traits.iter().enumerate().filter_map(|(at, name)| Some((at, roster.trait_of(id, name)?)))
        {
            write!(out, "<data key=\"t{at}\">{}</data>", text(&value))?;
        }
        writeln!(out, "</node>")
    };
    roster.agents().try_for_each(|(id, _)| node(out, id))?;
    let mut newcomers = std::collections::BTreeSet::new();
    for tie in ties(world, town).map_err(io::Error::other)? {
        let (from, Tie { to, level, .. }) = tie.map_err(io::Error::other)?;
        newcomers.extend([from, to].into_iter().filter(|&id| !roster.has(id)));
        // Toward 0, so that a level is never written as past a threshold that it has not reached.
        let (rank, level) =
            (rules.rank(Some(level)).name(), (f64::from(level) * 100.0).trunc() / 100.0 + 0.0);
        writeln!(
            out,
            "<edge source=\"{from}\" target=\"{to}\"><data key=\"level\">{level}</data><data key=\"rank\">{rank}</data></edge>"
        )?;
    }
    newcomers.into_iter().try_for_each(|id| node(out, id))?;
    writeln!(out, "</graph>\n</graphml>")
}
