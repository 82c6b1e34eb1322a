//! Tests eight positions against a circle at once. Compilers do not find the vector form of this.

use crate::Point;

pub(super) const LANES: usize = 8;

type Lanes = [i32; LANES];

#[inline(always)]
pub(super) fn from(column: &[i32], start: u32) -> &Lanes {
    column[start as usize..start as usize + LANES].try_into().expect("it is as long")
}

/// A bit for each position whose squared distance from `centre` is at most `limit`.
#[inline(always)]
pub(super) fn near(x: &Lanes, y: &Lanes, centre: Point, limit: f32) -> u32 {
    (0..LANES).fold(0, |near, lane| {
        let (dx, dy) = (x[lane].wrapping_sub(centre.x) as f32, y[lane].wrapping_sub(centre.y) as f32);
        near | u32::from(dx * dx + dy * dy <= limit) << lane
    })
}

/// The same as [`near`].
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
pub(super) fn near_avx2(x: &Lanes, y: &Lanes, centre: Point, limit: f32) -> u32 {
    use std::arch::x86_64::*;

    let squares = |&[a, b, c, d, e, f, g, h]: &Lanes, centre: i32| {
        let gaps = _mm256_sub_epi32(_mm256_setr_epi32(a, b, c, d, e, f, g, h), _mm256_set1_epi32(centre));
        let gaps = _mm256_cvtepi32_ps(gaps);
        _mm256_mul_ps(gaps, gaps)
    };
    let distances = _mm256_add_ps(squares(x, centre.x), squares(y, centre.y));
    _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(distances, _mm256_set1_ps(limit))) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The other tests run only the form that this processor has.
    #[test]
    fn the_portable_form_finds_the_lanes_inside_the_circle() {
        let (x, y) = ([10, 13, 14, 7, 10, 10, -90, 15], [20, 24, 24, 16, 25, 26, 20, 20]);
        assert_eq!(near(&x, &y, Point { x: 10, y: 20 }, 25.0), 0b1001_1011);
    }
}
