//! Cuts a rule into words, numbers, texts and signs.

use std::ops::Range;

use townsfolk_agents::rulebook::Expr;
use winnow::ascii::{digit0, digit1, multispace0};
use winnow::combinator::{alt, delimited, opt, preceded};
use winnow::error::EmptyError;
use winnow::stream::Location;
use winnow::token::{one_of, take_till, take_while};
use winnow::{LocatingSlice, Parser};

use crate::Problem;

/// The longest rule in bytes. It bounds the work of evaluating one.
pub(super) const LONGEST: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A time is its seconds.
    Number(f32),
    Word(&'a str),
    Text(&'a str),
    Sign(&'a str),
    End,
}

type Input<'a> = LocatingSlice<&'a str>;

/// Whether a character can be part of a name.
pub(super) fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// A number is still its text, since it may have a unit.
fn token<'a>(input: &mut Input<'a>) -> Result<(Token<'a>, bool), EmptyError> {
    let exponent = (one_of(['e', 'E']), one_of(['+', '-']), digit1);
    let number =
        (opt('.'), digit1, opt(('.', digit0)), opt(exponent), take_while(0.., |c| is_in_name(c) || c == '.'))
            .take();
    let quoted = |quote: char| delimited(quote, take_till(0.., quote), quote).map(Token::Text);
    let pair = (one_of(['<', '>', '=', '!', '+', '-']), '=').take();
    let single = one_of(['<', '>', '=', '+', '-', '*', '/', '(', ')', ',', '.']).take();
    alt((
        number.map(|digits| (Token::Word(digits), true)),
        alt((
            take_while(1.., is_in_name).map(Token::Word),
            quoted('\''),
            quoted('"'),
            alt((pair, single)).map(Token::Sign),
        ))
        .map(|token| (token, false)),
    ))
    .parse_next(input)
}

fn number(digits: &str) -> Result<f32, Problem> {
    let seconds = || humantime::parse_duration(&digits.to_lowercase()).ok().map(|time| time.as_secs_f64());
    let help = "write a number such as 0.5, a time such as 30s, or `*` between two things to multiply";
    match digits.parse::<f64>().ok().or_else(seconds) {
        Some(number) if number <= Expr::LIMIT.into() => Ok(number as f32),
        Some(_) => {
            Err(Problem::new("this number is too large").help(format_args!("write at most {}", Expr::LIMIT)))
        }
        None => Err(Problem::new(format_args!("`{digits}` is not a number")).help(help)),
    }
}

fn stray(sign: char) -> Problem {
    let help = match sign {
        '&' => "write `and`",
        '|' => "write `or`",
        '!' => "write `not`",
        '\'' | '"' => "close it with the same quote; a name that has an apostrophe goes in double quotes",
        '‘' | '’' | '“' | '”' => "use straight quotes; a word processor puts in others",
        '?' | ':' => "write `A if CONDITION else B`",
        ';' => "put each effect in a string of its own, in a list",
        _ => "a rule is made of names, numbers, + - * /, comparisons, `and`, `or`, `not` and `if`",
    };
    Problem::new(format_args!("a rule cannot have {sign:?} here")).help(help)
}

/// Every token with its bytes, and [`Token::End`] last.
pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Problem> {
    if text.len() > LONGEST {
        return Err(Problem::new(format_args!("this rule is over {LONGEST} bytes long"))
            .help("split it into a list of several"));
    }
    let (mut input, mut tokens) = (Input::new(text), Vec::<(Token<'_>, Range<usize>)>::new());
    while let Ok(Some(((token, is_number), span))) =
        preceded(multispace0, opt(token.with_span())).parse_next(&mut input)
    {
        let is_time = |span: &Range<usize>| text[span.clone()].ends_with(char::is_alphabetic);
        let token = match token {
            Token::Word(digits) if is_number => {
                Token::Number(number(digits).map_err(|p| p.within(span.clone()))?)
            }
            Token::Word("never") => Token::Number(Expr::LIMIT),
            token => token,
        };
        match (tokens.last_mut(), token) {
            // The parts of a time such as `1m 30s`.
            (Some((Token::Number(sum), before)), Token::Number(part))
                if is_time(before) && is_time(&span) =>
            {
                (*sum, before.end) = ((*sum + part).min(Expr::LIMIT), span.end);
            }
            _ => tokens.push((token, span)),
        }
    }
    let at = input.current_token_start();
    if let Some(sign) = text[at..].chars().next() {
        return Err(stray(sign).within(at..at + sign.len_utf8()));
    }
    tokens.push((Token::End, at..at));
    Ok(tokens)
}
