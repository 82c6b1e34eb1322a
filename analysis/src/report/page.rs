//! The parts of a page. `maud` escapes all text that goes into them, and the page forbids scripts as well.

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

use crate::words::figure;

pub(super) fn page(title: &str, lead: &str, body: &Markup) -> String {
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) " · townsfolk" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { main { h1 { (title) } p.lead { (lead) } (body) } }
        }
    };
    markup.into_string()
}

pub(super) fn figures(figures: &[(String, String)]) -> Markup {
    let each = html! { @for (value, label) in figures { div { b { (value) } span { (label) } } } };
    html! { @if !figures.is_empty() { div.figures { (each) } } }
}

/// Nothing, if it has no card.
pub(super) fn section(title: &str, cards: impl IntoIterator<Item = Markup>) -> Markup {
    let cards: Vec<Markup> = cards.into_iter().collect();
    html! { @if !cards.is_empty() { h2 { (title) } div.cards { @for card in cards { (card) } } } }
}

pub(super) fn card(title: &str, note: &str, body: impl Render) -> Markup {
    html! { div.card { h3 { (title) } p.note { (note) } (body) } }
}

pub(super) fn wide_card(title: &str, note: &str, body: impl Render) -> Markup {
    html! { div.card.wide { h3 { (title) } p.note { (note) } (body) } }
}

pub(super) fn table<H: AsRef<str>, R: IntoIterator<Item = String>>(
    head: &[H],
    rows: impl IntoIterator<Item = R>,
) -> Markup {
    html! {
        table {
            @if !head.is_empty() { tr { @for heading in head { th { (heading.as_ref()) } } } }
            @for row in rows { tr { @for cell in row { td { (cell) } } } }
        }
    }
}

/// Each with its label, its length and its colour.
pub(super) fn bars(bars: &[(String, f64, usize)]) -> Markup {
    let most = bars.iter().map(|bar| bar.1).fold(f64::MIN_POSITIVE, f64::max);
    html! {
        div.bars {
            @for (label, value, colour) in bars {
                span { (label) }
                div { i class=(class(*colour)) style=(format!("width:{:.1}%", 100.0 * value / most)) {} }
                b { (figure(*value)) }
            }
        }
    }
}

/// The class of one of the eight colours of charts.
pub(super) fn class(colour: usize) -> String {
    format!("c{}", colour % 8)
}

/// A colour for any number. Near numbers are far apart in hue.
pub(super) fn hue(number: Option<u32>) -> String {
    number.map_or("#9a958b".into(), |number| {
        format!("hsl({:.0},56%,{}%)", (200.0 + f64::from(number) * 137.5) % 360.0, 46 + number % 3 * 7)
    })
}
