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
        let start = std::ptr::from_ref(value).cast::<i8>();
        let (mut line, end) =
            (start.map_addr(|address| address & !63), start.wrapping_add(size_of_val(value).min(MOST)));
        while line < end {
            // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 has SSE. Without it,
            // waking a million spreaders takes over twice as long.
            #[expect(unsafe_code)]
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(line);
            }
            line = line.wrapping_add(64);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
