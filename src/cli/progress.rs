//! The progress bar, which is drawn only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use townsfolk_study::Error;

use super::Failure;
use super::interrupt::Interrupt;

pub(super) fn bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {msg}, {eta} left");
    ProgressBar::new(length).with_style(style.expect("the template is valid"))
}

/// Does long work that tells how many `units` it has done, and that Ctrl-C breaks off.
pub(super) fn track<T>(
    units: &str,
    work: impl FnOnce(&mut dyn FnMut(u64, u64) -> bool) -> Result<Option<T>, Error>,
) -> Result<T, Failure> {
    let (interrupt, bar) = (Interrupt::watch()?, bar(1));
    let done = work(&mut |done, all| {
        bar.set_message(format!("{done} of {all} {units}"));
        bar.set_length(all);
        bar.set_position(done);
        !interrupt.is_raised()
    });
    bar.finish_and_clear();
    done?.ok_or(Failure::Interrupted)
}
