//! Rows of two ends, with attributes in further columns or in a dictionary, as NetworkX writes them.

use foldhash::{HashMap, HashSet};

use super::graph::{Link, Node};
use super::table::{Row, SAMPLE, Table, is_comment, is_missing, key, number, person, usual_width};
use super::trace_columns::{people_columns, time_column};
use crate::Problem;

/// What a header calls the first end of an edge.
const END_WORDS: &str =
    "from source src tail i u id node name person user npc speaker ego proposer initiator";
/// The same for the second end, where the two are no usual pair.
const OTHER_END_WORDS: &str = "friend contact knows partner other neighbour neighbor";
/// Fewer rows or people than this say too little to judge a file by.
const ENOUGH: usize = 10;

fn is_number(cell: &str) -> bool {
    number(cell).is_some()
}

fn has_dictionary(row: &Row) -> bool {
    row.cell(2).starts_with('{')
}

/// How many rows come before the first edge, and the headings of the header among them.
fn preamble(rows: &[Row]) -> (usize, Vec<String>) {
    let is_numeric = |row: &Row| row.cells.iter().take(2).all(is_number);
    let headings = |row: &Row| row.cells.iter().map(key).collect::<Vec<_>>();
    // Two people may well be called `a` and `b`, or `npc1` and `npc2`, so only some pairs are a header.
    let is_header = |row: &Row| {
        let headings = headings(row);
        let is_among = |words: &str, heading: &str| words.split(' ').any(|word| word == heading);
        matches!(&headings[..], [one, other, ..] if is_among(END_WORDS, one) && is_among(OTHER_END_WORDS, other))
            || people_columns(&headings).is_some_and(|[first, _]| {
                let heading = &headings[first];
                let stem = heading.strip_suffix("_a").unwrap_or(heading.trim_end_matches(['_', '1']));
                is_among(END_WORDS, stem) && heading != "npc1"
            })
    };
    let titles = rows.iter().take_while(|row| row.cells.len() < 2).count();
    let heads_numbers = rows[titles..].split_first().is_some_and(|(first, below)| {
        let is_measure = |at: usize| below.iter().all(|row| is_number(row.cell(at)));
        !below.is_empty()
            && !first.cells.iter().any(is_number)
            && (2..first.cells.len()).any(|at| !first.cell(at).is_empty() && is_measure(at))
    });
    let words = rows.iter().position(is_numeric).filter(|&at| at <= 3 && rows[at..].iter().all(is_numeric));
    let header = rows.iter().take(5).position(is_header).or(words.and_then(|count| count.checked_sub(1)));
    match header.or(heads_numbers.then_some(titles)) {
        Some(at) => (at + 1, headings(&rows[at])),
        None => (titles, Vec::new()),
    }
}

/// Whether rows with no header are `time i j`: the first column rises, and the next two hold the same people.
fn is_trace(rows: impl Iterator<Item = Row>) -> bool {
    let (mut latest, mut seen) = (f64::MIN, <[HashSet<String>; 3]>::default());
    for row in rows {
        match row.cell(0).parse() {
            Ok(time) if time >= latest && row.cells.len() >= 3 && !has_dictionary(&row) => latest = time,
            _ => return false,
        }
        seen.iter_mut().zip(&row.cells).for_each(|(seen, cell)| _ = seen.insert(cell.to_owned()));
    }
    let shared = |one: usize| seen[one].intersection(&seen[1]).count();
    seen.iter().all(|seen| seen.len() >= ENOUGH)
        && 2 * shared(2) >= seen[1].len().max(seen[2].len())
        && 2 * shared(0) < shared(2)
}

/// What rows that name no ends are, if they cannot be edges.
fn other_shape(rows: &[Row]) -> Option<&'static str> {
    let width = rows.iter().map(|row| row.cells.len()).max()?;
    let is_even = rows.iter().all(|row| row.cells.len() == width);
    let are_numbers = || rows.iter().skip(1).flat_map(|row| row.cells.iter().skip(1)).all(is_number);
    let is_square =
        width >= 4 && (rows.len().abs_diff(width) <= usize::from(width > 4) || width > 2 * ENOUGH);
    let has_own_rows = || rows.iter().map(|row| row.cell(0)).collect::<HashSet<_>>().len() == rows.len();
    let are_alike = |row: &Row| row.cells.iter().all(|cell| is_number(cell) == is_number(row.cell(0)));
    let is_list = rows.len() > 3 && width > if is_even { 4 } else { 2 } && !rows.iter().any(has_dictionary);
    if rows.iter().all(|row| row.cell(0).starts_with('(') && !row.cell(0).ends_with(')')) {
        Some("a list whose names have separators in them")
    } else if is_even && is_square && are_numbers() {
        Some("an adjacency matrix")
    } else {
        (is_list && has_own_rows() && rows.iter().all(are_alike)).then_some("an adjacency list")
    }
}

/// Whether the first link is two words that come nowhere else, as no other is. That may be a header.
fn starts_oddly(links: &[Link], nodes: &HashMap<String, (usize, usize)>) -> bool {
    let is_alone = |link: &Link| link.ends.iter().all(|end| nodes[end].1 == 1);
    links.len() > ENOUGH
        && is_alone(&links[0])
        && !links[0].ends.iter().any(|end| is_number(end))
        && !links[1..].iter().any(is_alone)
}

/// Where names are hashtags, only a space after the sign makes a comment.
fn without_comments(table: Table<'_>) -> impl Iterator<Item = Row> {
    let is_tag =
        |cell: &str| cell.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let has_tags =
        table.sample().any(|row| is_tag(row.cell(1)) && (is_tag(row.cell(0)) || !is_comment(&row)));
    table.rows().filter(move |row| !is_comment(row) || (has_tags && is_tag(row.cell(0))))
}

pub(super) fn read(name: &str, text: &str) -> Result<(Vec<Node>, Vec<Link>), Problem> {
    let sample = |table: Table<'_>| without_comments(table).take(SAMPLE).collect::<Vec<Row>>();
    let table = Table::readings(name, text)
        .find(|&table| {
            // The commas of a dictionary do not separate the ends.
            let rows = sample(table);
            usual_width(rows.iter()) >= 2 && !rows.iter().any(|row| row.cell(0).contains(" {'"))
        })
        .unwrap_or(Table::column(name, text));
    let sample = sample(table);
    let (skipped, headings) = preamble(&sample);
    let is_header = |row: &Row| !headings.is_empty() && sample[skipped - 1].cells == row.cells;
    let rows = || without_comments(table).skip(skipped).filter(|row| !is_header(row));
    let refuse =
        |row: &Row, message: &str, help: &str| Err(table.blame(row, None, Problem::new(message).help(help)));

    let time = time_column(&headings).or((headings.is_empty() && is_trace(rows())).then_some(0));
    let named = people_columns(&headings).filter(|ends| !is_number(&headings[ends[0]]));
    if let Some(shape) = other_shape(&sample[skipped..]).filter(|_| named.is_none() && time.is_none()) {
        let help = "save it as GraphML, or as a row for each edge under the header source,target";
        return refuse(&sample[skipped], &format!("this seems to be {shape}"), help);
    }
    // A column with an empty heading is the row number that pandas and R write.
    let mut free = (0..).filter(|&at| Some(at) != time && headings.get(at).is_none_or(|one| !one.is_empty()));
    let columns = named.unwrap_or_else(|| [(); 2].map(|()| free.next().unwrap_or_default()));

    // For each node: where it is first named, and how often.
    let (mut nodes, mut links) = (HashMap::default(), Vec::new());
    for row in rows() {
        if columns.iter().any(|&end| row.cell(end).is_empty() || is_missing(row.cell(end))) {
            return refuse(&row, "this row does not name two people", "give each edge its two ends");
        }
        let (ends, start) = (columns.map(|end| person(row.cell(end)).to_owned()), row.start);
        ends.iter().for_each(|id| nodes.entry(id.clone()).or_insert((start, 0)).1 += 1);
        let mut link = Link { ends, start, ..Link::default() };
        if has_dictionary(&row) {
            let entries = row.cells.iter().skip(2).collect::<Vec<_>>().join(" ");
            let plain = |text: &str| text.trim_matches(['{', '}', '\'', ' ']).to_owned();
            for (key, value) in entries.split(',').filter_map(|entry| entry.split_once(':')) {
                link.set(&plain(key), &plain(value));
            }
        } else {
            for (at, cell) in
                row.cells.iter().enumerate().filter(|&(at, _)| !columns.contains(&at) && Some(at) != time)
            {
                link.set(headings.get(at).map_or("", String::as_str), cell);
            }
        }
        let is_later =
            |time: usize| sample.get(skipped).is_some_and(|first| first.cell(time) != row.cell(time));
        if link.level.is_some() && headings.first().is_some_and(|first| first == "seconds") && is_later(0) {
            return refuse(
                &row,
                "these ties are of several moments",
                "keep the rows of one, or name the run's folder",
            );
        }
        links.push(link);
    }
    if headings.is_empty() && starts_oddly(&links, &nodes) {
        let help = "write source,target in its place if it is a header, or above it if it is an edge";
        return refuse(&sample[skipped], "these two come in no other row, so this may be a header", help);
    }
    let node = |(id, (start, _))| Node { id, attributes: Vec::new(), start };
    Ok((nodes.into_iter().map(node).collect(), links))
}
