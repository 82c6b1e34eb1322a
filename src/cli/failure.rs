//! Why a command did not succeed, and the exit status that says so.

use std::fmt::Display;
use std::process::ExitCode;

use townsfolk_analysis::{Error, RecordError};
use townsfolk_scenario::Problem;

pub(super) enum Failure {
    BadInput(Problem),
    Other(String),
    /// It has failed, and the reason is out already.
    Said,
    /// Everything is in order, but a script must not take part of a run for the whole.
    Interrupted,
}

impl Failure {
    pub fn other(message: impl Display) -> Self {
        Self::Other(message.to_string())
    }

    pub fn report(self) -> ExitCode {
        match self {
            Self::BadInput(problem) => {
                super::tell(problem);
                ExitCode::from(2)
            }
            Self::Other(message) => {
                super::tell(format_args!("error: {message}"));
                ExitCode::FAILURE
            }
            Self::Said => ExitCode::FAILURE,
            Self::Interrupted => ExitCode::from(super::interrupt::STATUS),
        }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::BadInput(problem)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if let Error::Input(problem) = error { problem.into() } else { Self::other(error) }
    }
}

impl From<RecordError> for Failure {
    fn from(error: RecordError) -> Self {
        Self::other(error)
    }
}
