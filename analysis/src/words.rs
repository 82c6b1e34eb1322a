//! Numbers, times and users' text as a person reads them.

use townsfolk_runtime::Tick;
use townsfolk_scenario::Town;

/// Users' text on one line, with nothing that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A count with its thousands apart.
pub fn count(count: impl TryInto<u64>) -> String {
    let digits = count.try_into().unwrap_or_default().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A number to about three figures, or a dash if there is none.
pub fn figure(value: impl Into<Option<f64>>) -> String {
    let Some(value) = value.into().filter(|value| value.is_finite()) else { return "–".into() };
    let (size, sign) = (value.abs(), if value < 0.0 { "-" } else { "" });
    if size >= 100.0 || size.fract() == 0.0 {
        return format!("{sign}{}", count(size.round() as u64));
    }
    let decimals = (2.0 - libm::log10(size).floor()).min(9.0) as usize;
    format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Seconds as a clock shows them.
pub fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// The same on an axis that reaches `end`, where all labels have hours if any has.
pub(crate) fn clock_up_to(seconds: f64, end: f64) -> String {
    if end >= 3600.0 && seconds < 3600.0 { format!("0:{:0>5}", clock(seconds)) } else { clock(seconds) }
}

/// A tick as a clock shows it.
pub(crate) fn time(tick: Tick, town: &Town) -> String {
    clock(town.seconds(tick))
}
