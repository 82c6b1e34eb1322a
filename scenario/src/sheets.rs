//! A writer's spreadsheets, whose rows become further entries of a scenario.

use std::collections::BTreeSet;
use std::sync::Arc;

use toml::{Table, Value};

use crate::document::{Fault, KeyPath};
use crate::readers::cast::{Cast, has_header};
use crate::{Problem, Source};

/// The key in `[sheets]`, the list that it adds to, and the key that names an entry of that list;
/// then the cells without which a row is likely a total, a heading or a slip.
const SHEETS: [([&str; 3], &[&str]); 3] = [
    (["facts", "event", "name"], &["text"]),
    (["topics", "topic", "name"], &[]),
    (["lines", "line", "id"], &["when", "text"]),
];

/// A file's name and its text.
type Sheet = Arc<(String, String)>;

/// The row that each added entry came from.
#[derive(Default)]
pub(crate) struct Rows(Vec<(KeyPath, Sheet, usize)>);

impl Rows {
    /// Adds the rows of each sheet to `scenario`, and makes the sheets' paths absolute.
    pub fn expand(
        &mut self,
        scenario: &mut Table,
        schema: &serde_json::Value,
        source: &mut Source,
        notes: &mut Vec<String>,
    ) -> Result<(), Fault> {
        for ([sheet, list, name], needed) in SHEETS {
            let Some(Value::String(file)) =
                scenario.get_mut("sheets").and_then(|sheets| sheets.get_mut(sheet))
            else {
                continue;
            };
            let table = Arc::new(
                source.table(file).map_err(|problem| KeyPath::of("sheets").join(sheet).blame(problem))?,
            );
            let known =
                schema["properties"][list]["items"]["properties"].as_object().cloned().unwrap_or_default();
            if !has_header(&table.0, &table.1, &known) {
                let help = format!("add a header row, with a column `{name}` and one for each other key");
                return Err(Problem::new("this sheet has no header that names its rows")
                    .from(&table.0)
                    .help(help)
                    .into());
            }
            let rows = Cast::read(&table.0, &table.1, None, &known, notes)?;
            let rows = rows.profiles(&Table::new(), &KeyPath::default(), |keys, start| Ok((keys, start)))?;
            let Value::Array(entries) = scenario.entry(list).or_insert(Value::Array(Vec::new())) else {
                continue;
            };
            let mut unread = BTreeSet::new();
            for (mut keys, start) in rows {
                // A column that is no key is a writer's own note.
                if let Some(Value::Table(own)) = keys.remove("traits") {
                    unread.extend(own.keys().filter(|key| !key.starts_with("note")).cloned());
                }
                if let Some(Value::String(kind)) = keys.get_mut("kind") {
                    *kind = kind.to_lowercase();
                }
                if let Some(id) = keys.remove("name") {
                    keys.entry(name).or_insert(id);
                }
                if let Some(key) = needed.iter().find(|&&key| !keys.contains_key(key)) {
                    let problem = Problem::new(format_args!("this row has no `{key}`"))
                        .help(format!("fill it in, in a column headed `{key}`, or remove the row"));
                    return Err(problem.at(&table.0, &table.1, start..table.1.len()).into());
                }
                self.0.push((KeyPath::of(list).join(entries.len()), table.clone(), start));
                entries.push(keys.into());
            }
            notes.extend(unread.iter().map(|column| {
                format!("{}: the column `{column}` is no key of [[{list}]], and is not read; start its heading with `note` if it is one", table.0)
            }));
        }
        Ok(())
    }

    /// Blames a fault in an added entry on its row.
    pub fn locate(&self, fault: Fault) -> Fault {
        match self.0.iter().find(|(path, ..)| fault.path.0.starts_with(&path.0)) {
            Some((_, file, start)) => fault.problem.at(&file.0, &file.1, *start..file.1.len()).into(),
            None => fault,
        }
    }
}
