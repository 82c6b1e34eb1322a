//! The grammar, from the loosest binding to the tightest:
//!
//! ```text
//! A if C else B    or    and    not    == != < <= > >=    + -    * /    -A    A.name    f(A, B)
//! ```

use std::ops::Range;

use super::tokens::{Token, tokens};
use crate::Problem;

/// How deep brackets and the like may nest.
const DEEPEST: usize = 32;
/// The operators of each level, the loosest first.
const LEVELS: [&[&str]; 5] =
    [&["or"], &["and"], &["==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/"]];
const COMPARISON: usize = 2;
pub(super) const KEYWORDS: [&str; 5] = ["if", "else", "and", "or", "not"];

#[derive(Debug)]
pub(super) enum Node<'a> {
    Number(f32),
    Text(&'a str),
    Name(&'a str),
    Field(Box<Ast<'a>>, Box<Ast<'a>>),
    Call(Box<Ast<'a>>, Vec<Ast<'a>>),
    Unary(&'a str, Box<Ast<'a>>),
    /// The first operand, and each further one of the same level with its operator.
    Chain(Box<Ast<'a>>, Vec<(&'a str, Ast<'a>)>),
    /// The value, the condition, and the value otherwise.
    If(Box<Ast<'a>>, Box<Ast<'a>>, Option<Box<Ast<'a>>>),
}

#[derive(Debug)]
pub(super) struct Ast<'a> {
    pub node: Node<'a>,
    pub span: Range<usize>,
}

impl<'a> Ast<'a> {
    /// Its word, if it is a bare name or a quoted one.
    pub fn word(&self) -> Option<&'a str> {
        if let Node::Name(word) | Node::Text(word) = self.node { Some(word) } else { None }
    }

    pub fn blame(&self, problem: Problem) -> Problem {
        problem.within(self.span.clone())
    }

    pub fn refuse(&self, message: impl std::fmt::Display, help: impl std::fmt::Display) -> Problem {
        self.blame(Problem::new(message).help(help))
    }
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
    at: usize,
    depth: usize,
}

/// An expression.
pub(super) fn parse(text: &str) -> Result<Ast<'_>, Problem> {
    let mut parser = Parser { tokens: tokens(text)?, at: 0, depth: 0 };
    let ast = parser.expression()?;
    parser.end().map(|()| ast)
}

/// The sign of an assignment, and its value.
type Assigned<'a> = (&'a str, Ast<'a>);

/// An expression, and what is assigned to it, if anything is.
pub(super) fn parse_statement(text: &str) -> Result<(Ast<'_>, Option<Assigned<'_>>), Problem> {
    let mut parser = Parser { tokens: tokens(text)?, at: 0, depth: 0 };
    let target = parser.expression()?;
    let value = parser
        .take(&["=", "+=", "-="])
        .map(|sign| Ok::<_, Problem>((sign, parser.expression()?)))
        .transpose()?;
    parser.end().map(|()| (target, value))
}

impl<'a> Parser<'a> {
    fn take(&mut self, any_of: &[&str]) -> Option<&'a str> {
        let (Token::Sign(word) | Token::Word(word)) = self.tokens[self.at].0 else { return None };
        any_of.contains(&word).then(|| {
            self.at += 1;
            word
        })
    }

    fn expected(&self, what: &str) -> Problem {
        let (token, span) = self.tokens[self.at].clone();
        let help = match token {
            Token::Sign("=") => "to compare two things, write `==`",
            Token::Sign("+=" | "-=") => "only an effect can change something, and each changes one thing",
            Token::Sign(",") => "write a decimal with a point, and several rules as a list of strings",
            Token::End => "finish the rule",
            Token::Word(word)
                if KEYWORDS.contains(&word.to_lowercase().as_str()) && !KEYWORDS.contains(&word) =>
            {
                "write it in lower case"
            }
            _ => "check the brackets, and that there is an operator between any two values",
        };
        let found = if token == Token::End { "the rule ends" } else { "this stands" };
        Problem::new(format_args!("{found} where {what} should be")).help(help).within(span)
    }

    fn end(&self) -> Result<(), Problem> {
        if self.tokens[self.at].0 == Token::End {
            Ok(())
        } else {
            Err(self.expected("an operator or the end"))
        }
    }

    /// Parses one level deeper, and gives the node its bytes.
    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Node<'a>, Problem>,
    ) -> Result<Ast<'a>, Problem> {
        let start = self.tokens[self.at].1.clone();
        if self.depth >= DEEPEST {
            let problem = Problem::new(format_args!("this rule is nested over {DEEPEST} deep"));
            return Err(problem.help("split it into a list of several").within(start));
        }
        self.depth += 1;
        let node = parse(self)?;
        self.depth -= 1;
        Ok(self.since(start.start, node))
    }

    fn since(&self, start: usize, node: Node<'a>) -> Ast<'a> {
        Ast { node, span: start..self.tokens[self.at.saturating_sub(1)].1.end }
    }

    fn expression(&mut self) -> Result<Ast<'a>, Problem> {
        self.nested(|parser| {
            let value = parser.level(0)?;
            if parser.take(&["if"]).is_none() {
                return Ok(value.node);
            }
            let condition = parser.level(0)?;
            let otherwise = parser.take(&["else"]).map(|_| parser.expression().map(Box::new)).transpose()?;
            Ok(Node::If(value.into(), condition.into(), otherwise))
        })
    }

    fn level(&mut self, level: usize) -> Result<Ast<'a>, Problem> {
        let prefix = match level {
            COMPARISON => self.take(&["not"]),
            _ if level == LEVELS.len() => self.take(&["-", "+"]),
            _ => None,
        };
        if let Some(sign) = prefix {
            let start = self.tokens[self.at - 1].1.start;
            let operand = self.nested(|parser| Ok(parser.level(level)?.node))?;
            return Ok(self.since(start, Node::Unary(sign, operand.into())));
        }
        let Some(signs) = LEVELS.get(level) else { return self.operand() };
        let (first, mut rest) = (self.level(level + 1)?, Vec::new());
        while let Some(sign) = self.take(signs) {
            rest.push((sign, self.level(level + 1)?));
        }
        match rest.len() {
            0 => Ok(first),
            2.. if level == COMPARISON => {
                Err(rest[1].1.refuse("comparisons cannot be chained", "join two with `and`"))
            }
            _ => Ok(self.since(first.span.start, Node::Chain(first.into(), rest))),
        }
    }

    fn operand(&mut self) -> Result<Ast<'a>, Problem> {
        if self.take(&["("]).is_some() {
            let inner = self.expression()?;
            return self.take(&[")"]).map(|_| inner).ok_or_else(|| self.expected("`)`"));
        }
        let atom = self.atom("a value")?;
        let start = atom.span.start;
        if self.take(&["."]).is_some() {
            let field = self.atom("a name")?;
            return Ok(self.since(start, Node::Field(atom.into(), field.into())));
        }
        if !matches!(atom.node, Node::Name(_)) || self.take(&["("]).is_none() {
            return Ok(atom);
        }
        let mut arguments = Vec::new();
        while self.take(&[")"]).is_none() {
            if !arguments.is_empty() && self.take(&[","]).is_none() {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.expression()?);
        }
        Ok(self.since(start, Node::Call(atom.into(), arguments)))
    }

    fn atom(&mut self, what: &str) -> Result<Ast<'a>, Problem> {
        let (token, span) = self.tokens[self.at].clone();
        let node = match token {
            Token::Number(number) => Node::Number(number),
            Token::Text(text) => Node::Text(text),
            Token::Word(word) if !KEYWORDS.contains(&word) => Node::Name(word),
            _ => return Err(self.expected(what)),
        };
        self.at += 1;
        Ok(Ast { node, span })
    }
}
