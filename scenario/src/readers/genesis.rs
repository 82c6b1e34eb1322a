//! Maps saved by Genesis, the prototype of Saldanha's thesis.
//!
//! A map is one line of sections between `|`: a counter, two layers of terrain, entities, patrol
//! points, NPCs, spawners and, in later maps, a sequence of messages. Terrain and entities stop only
//! the player, so they are counted and not carried over.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use toml::Value;

use crate::Problem;
use crate::source::read_text;

const WATER: &str = "3";
/// How near an NPC must pass a patrol point to read a message that lies there.
const NOTICE_RADIUS: f64 = 0.5;

/// In the game's units: x to the right and z upward, from the centre of the map.
type Spot = [f64; 2];

#[derive(PartialEq)]
struct Message {
    id: String,
    telling: f64,
    text: String,
    tags: Vec<(String, f64)>,
}

enum Delivery {
    KnownBy(Vec<String>),
    Notice(Spot),
    Trap(Spot, f64),
    Scheduled(f64),
}

struct Villager {
    name: String,
    at: Spot,
    interests: Vec<(String, f64)>,
    patrol: Vec<Spot>,
    assertiveness: f64,
    cooperativeness: f64,
    is_guardian: bool,
}

/// A Genesis map, which can be written as a scenario.
pub struct GenesisMap {
    /// Columns of cells.
    pub width: usize,
    /// Rows of cells.
    pub height: usize,
    /// Cells of water.
    pub blocked: usize,
    villagers: Vec<Villager>,
    events: Vec<(Message, Delivery)>,
}

/// Cuts up a map. Every piece is a slice of the text, so each knows its own place.
struct Parser<'a> {
    name: &'a str,
    text: &'a str,
}

fn items(list: &str, separator: char) -> impl Iterator<Item = &str> {
    list.split(separator).map(str::trim).filter(|item| !item.is_empty())
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str, piece: &str) -> Problem {
        let start = piece.as_ptr().addr() - self.text.as_ptr().addr();
        let problem = Problem::new(format_args!("expected {what} in this Genesis map"));
        problem
            .at(self.name, self.text, start..start + piece.len())
            .help("save the map from Genesis again, or mend this part")
    }

    fn fields<const N: usize>(
        &self,
        piece: &'a str,
        separator: char,
        what: &str,
    ) -> Result<[&'a str; N], Problem> {
        let fields: Vec<&str> = piece.trim().splitn(N, separator).map(str::trim).collect();
        fields.try_into().map_err(|_| self.expected(what, piece))
    }

    fn number(&self, piece: &str) -> Result<f64, Problem> {
        piece.parse().ok().filter(|n: &f64| n.is_finite()).ok_or_else(|| self.expected("a number", piece))
    }

    fn numbers<const N: usize>(&self, piece: &'a str, what: &str) -> Result<[f64; N], Problem> {
        let numbers: Vec<f64> = piece.split_whitespace().map(|n| self.number(n)).collect::<Result<_, _>>()?;
        numbers.try_into().map_err(|_| self.expected(what, piece))
    }

    /// Tags are the same in any letter case here, so repeats are added up.
    fn weights(&self, list: &'a str) -> Result<Vec<(String, f64)>, Problem> {
        let mut weights: Vec<(String, f64)> = Vec::new();
        for pair in items(list, ',') {
            let (tag, weight) =
                pair.rsplit_once(' ').ok_or_else(|| self.expected("a tag and its weight", pair))?;
            let (tag, weight) = (tag.trim().to_lowercase(), self.number(weight)?);
            match weights.iter_mut().find(|known| known.0 == tag) {
                Some(known) => known.1 += weight,
                None => weights.push((tag, weight)),
            }
        }
        Ok(weights)
    }

    fn message(&self, id: &str, telling: &str, text: &str, tags: &'a str) -> Result<Message, Problem> {
        Ok(Message {
            id: id.to_owned(),
            telling: self.number(telling)?,
            text: text.to_owned(),
            tags: self.weights(tags)?,
        })
    }

    /// The messages that an NPC or a patrol point holds.
    fn held(&self, list: &'a str) -> Result<Vec<Message>, Problem> {
        let message = |piece: &'a str| {
            let [head, text, tags] = self.fields(piece, '&', "`id duration&text&tags`")?;
            let [id, telling] = self.fields(head, ' ', "an id and a duration")?;
            self.message(id, telling, text, tags)
        };
        items(list, ';').map(message).collect()
    }

    fn villager(&self, piece: &'a str, points: &[Spot]) -> Result<Villager, Problem> {
        let [at, name, _colours, interests, _acquaintances, patrol, assertiveness, cooperativeness, role] =
            self.fields(piece, ';', "the nine fields of an NPC")?;
        let stop = |index: &str| {
            index.parse::<usize>().map_err(|_| self.expected("the index of a patrol point", index))
        };
        let stops: Vec<usize> = items(patrol, ',').map(stop).collect::<Result<_, _>>()?;
        Ok(Villager {
            name: name.to_owned(),
            at: self.numbers(at, "a position")?,
            interests: self.weights(interests)?,
            // Genesis drops an index past the end.
            patrol: stops.into_iter().filter_map(|index| points.get(index).copied()).collect(),
            assertiveness: self.number(assertiveness)?,
            cooperativeness: self.number(cooperativeness)?,
            is_guardian: self.number(role)? == 1.0,
        })
    }

    /// The width, height and water of the two layers of terrain, each of which is a list of columns.
    fn terrain(&self, front: &'a str, back: &'a str) -> Result<(usize, usize, usize), Problem> {
        let columns = |layer: &'a str| {
            items(layer, ';').map(|column| (column, column.split_whitespace().collect())).collect()
        };
        let (fronts, backs): (Vec<(&str, Vec<&str>)>, Vec<_>) = (columns(front), columns(back));
        let height = fronts.first().map_or(0, |column| column.1.len());
        if height == 0 || fronts.len() != backs.len() {
            return Err(self.expected("two layers of terrain of one size", back));
        }
        if let Some((column, _)) = fronts.iter().chain(&backs).find(|column| column.1.len() != height) {
            return Err(self.expected(&format!("a column of {height} cells"), column));
        }
        let cells = fronts.iter().zip(&backs).flat_map(|(front, back)| front.1.iter().zip(&back.1));
        let water =
            cells.filter(|&(&front, &back)| front == WATER || (front == "-1" && back == WATER)).count();
        Ok((fronts.len(), height, water))
    }
}

impl GenesisMap {
    /// Whether a text starts as a map does.
    pub(crate) fn is_in(text: &str) -> bool {
        text.split_once('|').is_some_and(|(counter, _)| counter.trim().parse::<i64>().is_ok())
    }

    /// Reads the map in a file.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        Self::parse(&path.display().to_string(), &read_text(path, crate::source::LARGEST_TEXT)?)
    }

    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, Problem> {
        let (parser, sections) = (Parser { name, text }, text.split('|').map(str::trim).collect::<Vec<_>>());
        let (true, &[_, front, back, _, points, npcs, spawners, ref sequence @ ..]) =
            (Self::is_in(text) && sections.len() <= 8, &sections[..])
        else {
            let problem = Problem::new("this is not a whole Genesis map").from(name);
            return Err(
                problem.help("a map is one line, with a number and then six or seven sections between `|`")
            );
        };
        let (width, height, blocked) = parser.terrain(front, back)?;
        let mut map = Self { width, height, blocked, villagers: Vec::new(), events: Vec::new() };

        let mut spots = Vec::new();
        for point in items(points, '@') {
            let [spot, held] = parser.fields(point, '#', "a patrol point")?;
            let spot = *spots.push_mut(parser.numbers(spot, "a position")?);
            map.events
                .extend(parser.held(held)?.into_iter().map(|message| (message, Delivery::Notice(spot))));
        }
        let mut names = HashSet::new();
        for npc in items(npcs, '@') {
            let [villager, held] = parser.fields(npc, '#', "an NPC and its messages")?;
            let mut villager = parser.villager(villager, &spots)?;
            villager.name = unique(&villager.name, " ", &mut names);
            parser.held(held)?.into_iter().for_each(|message| map.tell(&villager.name, message));
            map.villagers.push(villager);
        }
        for spawner in items(spawners, '@') {
            let [head, text, tags] = parser.fields(spawner, '#', "`x z distance duration#text#tags`")?;
            let [x, z, radius, telling] = parser.numbers(head, "a position, a distance and a duration")?;
            let message =
                Message { id: String::new(), telling, text: text.to_owned(), tags: parser.weights(tags)? };
            map.events.push((message, Delivery::Trap([x, z], radius)));
        }
        for scheduled in sequence.iter().flat_map(|sequence| items(sequence, '@')) {
            let [time, message] = parser.fields(scheduled, '#', "`time#id&duration&text&tags`")?;
            let [id, telling, text, tags] = parser.fields(message, '&', "`id&duration&text&tags`")?;
            map.events
                .push((parser.message(id, telling, text, tags)?, Delivery::Scheduled(parser.number(time)?)));
        }
        Ok(map)
    }

    /// Those who hold equal messages share one fact.
    fn tell(&mut self, name: &str, message: Message) {
        match self
            .events
            .iter_mut()
            .find(|(known, how)| *known == message && matches!(how, Delivery::KnownBy(_)))
        {
            Some((_, Delivery::KnownBy(names))) => names.push(name.to_owned()),
            _ => self.events.push((message, Delivery::KnownBy(vec![name.to_owned()]))),
        }
    }

    /// The corner that becomes (0, 0), and a size that holds the terrain and all that is on the map.
    fn frame(&self) -> (Spot, [f64; 2]) {
        let (left, top) = (-((self.width / 2) as f64) - 0.5, (self.height / 2) as f64 + 0.5);
        let sites = self.events.iter().filter_map(|event| match event.1 {
            Delivery::Notice(spot) | Delivery::Trap(spot, _) => Some(spot),
            _ => None,
        });
        let spots = self
            .villagers
            .iter()
            .flat_map(|villager| villager.patrol.iter().copied().chain([villager.at]))
            .chain(sites);
        let terrain = [left, left + self.width as f64, top - self.height as f64, top];
        let [left, right, bottom, top] =
            spots.fold(terrain, |[l, r, b, t], [x, z]| [l.min(x), r.max(x), b.min(z), t.max(z)]);
        ([left, top], [(right - left).ceil(), (top - bottom).ceil()])
    }

    /// The map as a scenario, with the numbers of the thesis.
    pub fn scenario(&self) -> String {
        std::fmt::from_fn(|out| self.write(out)).to_string()
    }

    fn write(&self, out: &mut impl Write) -> std::fmt::Result {
        let ([left, top], [width, height]) = self.frame();
        let point = |[x, z]: Spot| format!("[{}, {}]", (x - left) as f32, (top - z) as f32);
        let table = |weights: &[(String, f64)]| {
            Value::Table(weights.iter().map(|(tag, w)| (tag.clone(), Value::from(*w))).collect())
        };
        let text = |text: &str| Value::from(text);

        writeln!(out, "# A Genesis map. The origin is its top left corner, and y runs down.")?;
        writeln!(
            out,
            "format = 1\nduration = \"20m\"\npreset = \"news\"\n\n[space]\nsize = [{width}, {height}]\ncontact_radius = 2.56"
        )?;
        writeln!(out, "\n[memory]\nsize = 3\nfade = \"32s\"\n\n[talk]\nturns = 1")?;
        writeln!(
            out,
            "\n[news]\n# With true, as in the thesis, old news never dies out.\nrefresh_on_repeat = false"
        )?;
        for npc in &self.villagers {
            writeln!(out, "\n[[npc]]\nname = {}\nat = {}", text(&npc.name), point(npc.at))?;
            match npc.patrol.iter().map(|&stop| point(stop)).collect::<Vec<_>>() {
                stops if stops.is_empty() => writeln!(out, "movement = \"stand\"")?,
                stops => writeln!(out, "patrol = [{}]", stops.join(", "))?,
            }
            writeln!(out, "interests = {}", table(&npc.interests))?;
            writeln!(
                out,
                "assertiveness = {}\ncooperativeness = {}",
                npc.assertiveness, npc.cooperativeness
            )?;
            write!(out, "{}", if npc.is_guardian { "guardian = true\n" } else { "" })?;
        }
        if self.villagers.is_empty() {
            writeln!(out, "\n[[population]]\ncount = 0")?;
        }
        let mut names = HashSet::new();
        for (message, delivery) in &self.events {
            let (name, keys) = match delivery {
                Delivery::Scheduled(time) => {
                    (format!("message-{}", message.id), format!("time = \"{time:.3}s\""))
                }
                Delivery::KnownBy(names) => ("known".into(), format!("to = {}", Value::from(names.clone()))),
                Delivery::Trap(at, radius) => {
                    ("spawner".into(), format!("at = {}\nradius = {radius}\ntrap = true", point(*at)))
                }
                Delivery::Notice(at) => (
                    "notice".into(),
                    format!("at = {}\nradius = {NOTICE_RADIUS}\nlasts = \"forever\"", point(*at)),
                ),
            };
            writeln!(out, "\n[[event]]\nname = {}\n{keys}", text(&unique(&name, "-", &mut names)))?;
            writeln!(
                out,
                "telling = \"{}s\"\ntags = {}\ntext = {}",
                message.telling,
                table(&message.tags),
                text(&message.text)
            )?;
        }
        Ok(())
    }
}

/// `name`, with a number after it if it is taken.
fn unique(name: &str, joint: &str, taken: &mut HashSet<String>) -> String {
    let candidates =
        [name.to_owned()].into_iter().chain((2..).map(|number: u64| format!("{name}{joint}{number}")));
    candidates.filter(|name| !name.is_empty()).find(|name| taken.insert(name.clone())).unwrap_or_default()
}
