//! Bad input: what is wrong, where, and what to do.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

/// Bytes of a long line that are shown on each side of a place.
const CONTEXT: usize = 60;

/// Why an input was refused. It prints as a compiler's message does.
#[derive(Debug)]
pub struct Problem(Box<Details>);

#[derive(Debug)]
struct Details {
    message: String,
    origin: Option<String>,
    excerpt: Option<Excerpt>,
    help: Option<String>,
    /// The bytes of a string value that it is about.
    within: Option<Range<usize>>,
}

#[derive(Debug)]
struct Excerpt {
    line: usize,
    /// The column of a place in a line that is too long to show from its start.
    column: Option<usize>,
    text: String,
    span: Range<usize>,
}

impl Problem {
    /// A problem with no place yet.
    pub fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            origin: None,
            excerpt: None,
            help: None,
            within: None,
        }))
    }

    /// The same, with what to do about it.
    pub fn help(mut self, help: impl fmt::Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    /// The same, blamed on a whole file or a flag.
    pub fn from(mut self, origin: impl fmt::Display) -> Self {
        self.0.origin = Some(origin.to_string());
        self
    }

    /// The same, blamed on the bytes `span` of the file `name`, which holds `text`.
    pub(crate) fn at(mut self, name: &str, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let line_end = text[start..].find(['\n', '\r']).map_or(text.len(), |at| start + at);
        let end = text.ceil_char_boundary(span.end.clamp(start, line_end).min(start + CONTEXT));
        let shown = text.floor_char_boundary(start.saturating_sub(CONTEXT).max(line_start))
            ..text.ceil_char_boundary((end + CONTEXT).min(line_end));
        let before = &text[..line_start];
        self.0.excerpt = Some(Excerpt {
            line: 1 + before.matches('\n').count().max(before.matches('\r').count()),
            column: (shown.start > line_start).then(|| 1 + text[line_start..start].chars().count()),
            span: start - shown.start..end - shown.start,
            text: text[shown].to_owned(),
        });
        self.from(name)
    }

    /// The same, about these bytes of the string that it is blamed on.
    pub(crate) fn within(mut self, span: Range<usize>) -> Self {
        self.0.within = Some(span);
        self
    }

    /// The same, about the whole of what it is blamed on.
    pub(crate) fn whole(mut self) -> Self {
        self.0.within = None;
        self
    }

    /// Its own part of a string that begins at `start`, if it is about a part.
    pub(crate) fn part(&self, start: usize) -> Option<Range<usize>> {
        self.0.within.as_ref().map(|span| start + span.start..start + span.end)
    }

    /// What is wrong and what to do, on one line.
    pub fn brief(&self) -> String {
        [Some(&self.0.message), self.0.help.as_ref()]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join("; ")
    }

    /// Whether it names a file or a flag.
    pub fn has_place(&self) -> bool {
        self.0.origin.is_some()
    }

    /// A problem with a name that is not one of `known`.
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let problem = Self::new(format_args!("unknown {what} `{name}`"));
        match nearest(name, known.iter().copied()) {
            Some(nearest) => problem.help(format_args!("did you mean `{nearest}`?")),
            None if known.is_empty() => problem.help("there are none here"),
            None => {
                let more = if known.len() > 24 { ", ..." } else { "" };
                problem.help(format_args!("use one of: {}{more}", known[..known.len().min(24)].join(", ")))
            }
        }
    }
}

/// The one of `known` that `name` is most likely a slip for.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    let slips = |known: &str| strsim::osa_distance(&name, &known.to_lowercase());
    // The first letter is the one that is least often wrong.
    let initial = name.chars().next()?;
    let limit = name.chars().count().div_ceil(3);
    known
        .into_iter()
        .map(|known| (slips(known), !known.to_lowercase().starts_with(initial), known))
        .filter(|&(slips, ..)| slips <= limit)
        .min()
        .map(|best| best.2)
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, origin, excerpt, help, .. } = &*self.0;
        let title = Level::ERROR.primary_title(&message[..message.floor_char_boundary(400)]);
        let mut group = annotate_snippets::Group::with_title(title);
        if let Some(Excerpt { line, column, text, span }) = excerpt {
            let snippet = Snippet::source(text)
                .line_start(*line)
                .annotation(AnnotationKind::Primary.span(span.clone()));
            group = match (origin, column) {
                (Some(name), Some(column)) => {
                    group.element(Origin::path(name).line(*line).char_column(*column)).element(snippet)
                }
                _ => group.element(snippet.path(origin.as_ref())),
            };
        } else if let Some(origin) = origin {
            group = group.element(Origin::path(origin));
        }
        let group = group.elements(help.iter().map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().term_width(240).render(&[group]))
    }
}

impl std::error::Error for Problem {}

/// The known name of which `name` is most likely a misspelling. Names that differ in a number are not.
pub(crate) fn slip_for<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    known.into_iter().find(|known| {
        known.len() > 4 && letters(known) != letters(name) && strsim::osa_distance(known, name) == 1
    })
}
