//! The file `ties.graphml`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use quick_xml::escape::escape;
use townsfolk_runtime::NpcId;

use super::names::Cast;
use super::people::heading;
use crate::ties::Held;

/// Text as XML holds it. XML has no way to write most control characters.
fn text(text: &str) -> String {
    let is_barred =
        |c: char| (c < ' ' && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    escape(text.replace(is_barred, "\u{FFFD}")).into_owned()
}

/// A directed graph with each agent's name and traits on its node, and `level` and `rank` on each edge.
pub(super) fn write(out: &mut impl Write, held: &Held, cast: &Cast) -> io::Result<()> {
    let (roster, rules, traits) = (&cast.town.roster, cast.town.tie_rules(), cast.town.roster.trait_names());
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">"
    )?;
    let mut key = |id: &str, of: &str, name: &str, form: &str| {
        writeln!(out, "<key id=\"{id}\" for=\"{of}\" attr.name=\"{}\" attr.type=\"{form}\"/>", text(name))
    };
    key("name", "node", "name", "string")?;
    for (at, name) in traits.iter().enumerate() {
        key(&format!("t{at}"), "node", &heading(name, &cast.town), "string")?;
    }
    key("level", "edge", "level", "double")?;
    key("rank", "edge", "rank", "string")?;
    writeln!(out, "<graph edgedefault=\"directed\">")?;

    let ends = held.iter().flat_map(|(from, ties)| ties.iter().flat_map(|tie| [*from, tie.0]));
    let newcomers: BTreeSet<NpcId> = ends.filter(|&id| !cast.has(id)).collect();
    for id in roster.agents().map(|agent| agent.0).chain(newcomers) {
        write!(out, "<node id=\"{id}\"><data key=\"name\">{}</data>", text(&cast.name(id)))?;
        for (at, value) in
            traits.iter().enumerate().filter_map(|(at, name)| Some((at, roster.trait_of(id, name)?)))
        {
            write!(out, "<data key=\"t{at}\">{}</data>", text(&value))?;
        }
        writeln!(out, "</node>")?;
    }
    // There are some fifty edges to a node, so all that can be is spelt once.
    let mut tails = foldhash::HashMap::default();
    for (from, ties) in held {
        let head = format!("<edge source=\"{from}\" target=\"");
        for &(to, level) in ties {
            // Toward 0, so that a level is never written as past a threshold that it has not reached.
            let (hundredths, rank) = ((f64::from(level) * 100.0) as i32, rules.rank(Some(level)));
            let tail = tails.entry((hundredths, rank as u8)).or_insert_with(|| {
                let (level, rank) = (f64::from(hundredths) / 100.0, rank.name());
                format!("\"><data key=\"level\">{level}</data><data key=\"rank\">{rank}</data></edge>\n")
            });
            out.write_all(head.as_bytes())?;
            write!(out, "{to}")?;
            out.write_all(tail.as_bytes())?;
        }
    }
    writeln!(out, "</graph>\n</graphml>")
}
