//! Which column of a trace holds what.

const TIME_HEADINGS: &[&str] =
    &["t", "time", "timestamp", "datetime", "date_time", "date", "seconds", "second", "when", "ts"];
const PEOPLE_HEADINGS: &[[&str; 2]] = &[
    ["i", "j"],
    ["a", "b"],
    ["u", "v"],
    ["from", "to"],
    ["source", "target"],
    ["src", "dst"],
    ["tail", "head"],
    ["npc", "toward"],
    ["npc", "other"],
    ["speaker", "listener"],
    ["ego", "alter"],
    ["proposer", "responder"],
    ["initiator", "receiver"],
];

pub(super) struct Columns {
    pub time: usize,
    pub people: [usize; 2],
    /// Pairs of further columns, which may say something of each of the two.
    pub attributes: Vec<(String, [usize; 2])>,
    /// The headings that play no part.
    pub unused: Vec<String>,
    /// Why the header leaves room for more than one reading.
    pub doubt: Option<String>,
}

/// What two headings such as `user_a` and `user_b` have in common.
fn stem(headings: &[String], pair: [usize; 2]) -> Option<&str> {
    let stems = pair
        .map(|column| Some(headings.get(column)?.strip_suffix(char::is_alphanumeric)?.trim_end_matches('_')));
    stems[0].filter(|_| stems[0] == stems[1])
}

/// The two columns that a header gives to people.
pub(super) fn people_columns(headings: &[String]) -> Option<[usize; 2]> {
    let find = |name: &str| headings.iter().position(|heading| heading == name);
    let is_twins = |&pair: &[usize; 2]| {
        stem(headings, pair).is_some() && !TIME_HEADINGS.contains(&headings[pair[0]].as_str())
    };
    let twins = || (1..headings.len()).map(|second| [second - 1, second]).find(is_twins);
    PEOPLE_HEADINGS.iter().find_map(|[i, j]| Some([find(i)?, find(j)?])).or_else(twins)
}

pub(super) fn time_column(headings: &[String]) -> Option<usize> {
    let find = |name: &&str| headings.iter().position(|heading| heading == name);
    let is_time = |heading: &String| heading.starts_with("time") || heading == "start" || heading == "onset";
    TIME_HEADINGS.iter().find_map(find).or(headings.iter().position(is_time))
}

impl Columns {
    pub fn new(headings: &[String], width: usize) -> Self {
        // A column with an empty heading is the row number that pandas and R write.
        let mut free: Vec<usize> =
            (0..width.max(3)).filter(|&at| headings.get(at).is_none_or(|h| !h.is_empty())).collect();
        let time = time_column(headings);
        free.retain(|&column| Some(column) != time);
        let named = people_columns(headings);
        free.retain(|column| named.is_none_or(|people| !people.contains(column)));

        let mut next = || if free.is_empty() { width } else { free.remove(0) };
        let (time, people) = (time.unwrap_or_else(&mut next), named.unwrap_or_else(|| [next(), next()]));
        let is_pair = |pair: &[usize; 2]| pair[0] >= headings.len() || stem(headings, *pair).is_some();
        let mut attributes = Vec::new();
        while let Some(pair) = free.array_windows().copied().find(is_pair) {
            let name = match (stem(headings, pair).filter(|stem| stem.len() > 1), attributes.len()) {
                (Some(stem), _) => stem.to_owned(),
                (None, 0) => "group".to_owned(),
                (None, earlier) => format!("group{}", earlier + 1),
            };
            attributes.push((name, pair));
            free.retain(|column| !pair.contains(column));
        }

        let unused: Vec<String> = free.iter().filter_map(|&column| headings.get(column).cloned()).collect();
        let doubt = match unused.iter().find(|heading| ["date", "day"].contains(&heading.as_str())) {
            Some(day) => Some(format!("the time is split between `{day}` and another column; join them")),
            None => (named.is_none()
                && headings.len() > 3
                && headings.iter().filter(|h| !h.is_empty()).count() > 3)
                .then(|| "the header does not say which two columns are the people".to_owned()),
        };
        Self { time, people, attributes, unused, doubt }
    }
}
