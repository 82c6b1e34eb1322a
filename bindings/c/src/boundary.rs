//! What crosses between C and Rust: strings, errors, and never a panic.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    static ERROR: RefCell<Option<CString>> = const { RefCell::new(None) };
}

pub(crate) fn last_error() -> *const c_char {
    let own = ERROR.try_with(|error| error.borrow().as_deref().map(CStr::as_ptr));
    own.ok().flatten().unwrap_or(c"".as_ptr())
}

/// What `job` gives, or else `failed`, with the reason kept for [`last_error`].
pub(crate) fn guard<T>(failed: T, job: impl FnOnce() -> Result<T, String>) -> T {
    let outcome = catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(format!("townsfolk has a fault: {}", message.unwrap_or("no message")))
    });
    let error = outcome.as_ref().err().and_then(|error| CString::new(error.replace('\0', " ")).ok());
    // A thread that is ending has nowhere to keep it.
    let _ = ERROR.try_with(|own| own.replace(error));
    outcome.unwrap_or(failed)
}

/// # Safety
/// It is NULL, or a C string that outlasts the result.
pub(crate) unsafe fn text<'a>(string: *const c_char) -> Result<&'a str, String> {
    if string.is_null() {
        return Err("a string is NULL".into());
    }
    unsafe { CStr::from_ptr(string) }.to_str().map_err(|error| format!("a string is not UTF-8: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_and_the_next_call_clears_it() {
        let error = || unsafe { CStr::from_ptr(last_error()) }.to_str().unwrap().to_owned();
        assert_eq!(guard(-1, || panic!("the {} is on fire", "mill")), -1);
        assert_eq!(error(), "townsfolk has a fault: the mill is on fire");
        assert_eq!((guard(-1, || Ok(7)), error()), (7, String::new()));
    }
}
