//! Asks for memory before it is needed.

/// The most bytes that one call asks for.
#[cfg(target_arch = "x86_64")]
const MOST: usize = 1024;

/// Starts to bring `value` into the cache. It changes nothing but speed.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let (start, size) = (std::ptr::from_ref(value).cast::<i8>(), size_of_val(value).min(MOST));
        // By offsets and not by lines, so that for a sized value there is no branch to mispredict.
        for offset in (0..size).step_by(64).chain(size.checked_sub(1)) {
            // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 has SSE. Without it,
            // waking a million spreaders takes over twice as long.
            #[expect(unsafe_code)]
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(offset));
            }
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
