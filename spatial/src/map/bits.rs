//! A bit for each cell, set where it is open.

/// Rows of bits, with a blocked word before and after each and a blocked row above and below.
pub(super) struct Bits {
    pub width: i32,
    pub height: i32,
    stride: usize,
    words: Vec<u64>,
}

impl Bits {
    fn blocked(width: i32, height: i32) -> Self {
        let stride = width as usize / 64 + 3;
        Self { width, height, stride, words: vec![0; stride * (height as usize + 2)] }
    }

    pub fn new(width: i32, height: i32, is_open: impl Fn(i32, i32) -> bool) -> Self {
        let mut bits = Self::blocked(width, height);
        for y in 0..height {
            (0..width).filter(|&x| is_open(x, y)).for_each(|x| bits.open(x, y));
        }
        bits
    }

    pub fn transposed(&self) -> Self {
        let mut bits = Self::blocked(self.height, self.width);
        for y in 0..self.height {
            self.runs(y).flatten().for_each(|x| bits.open(y, x));
        }
        bits
    }

    #[inline]
    fn word(&self, x: i32, y: i32) -> usize {
        (y + 1) as usize * self.stride + (x + 64) as usize / 64
    }

    fn open(&mut self, x: i32, y: i32) {
        let word = self.word(x, y);
        self.words[word] |= 1 << (x & 63);
    }

    #[inline]
    pub fn get(&self, x: i32, y: i32) -> bool {
        (0..self.width).contains(&x)
            && (0..self.height).contains(&y)
            && self.words[self.word(x, y)] >> (x & 63) & 1 == 1
    }

    /// The 64 cells from `x` on, lowest bit first. `x` may be up to 64 before a row, and `y` one beyond either edge.
    #[inline]
    pub fn window(&self, x: i32, y: i32) -> u64 {
        let word = self.word(x, y);
        ((u128::from(self.words[word + 1]) << 64 | u128::from(self.words[word])) >> (x & 63)) as u64
    }

    /// The first blocked cell of a row from `x` on, or any past `last`.
    #[inline]
    pub fn open_until(&self, mut x: i32, last: i32, y: i32) -> i32 {
        loop {
            let run = self.window(x, y).trailing_ones() as i32;
            x += run;
            if run < 64 || x > last {
                return x;
            }
        }
    }

    /// Each stretch of open cells in a row.
    pub fn runs(&self, y: i32) -> impl Iterator<Item = std::ops::Range<i32>> {
        let mut x = 0;
        std::iter::from_fn(move || {
            while x < self.width && !self.get(x, y) {
                x += self.window(x, y).trailing_zeros() as i32;
            }
            let start = (x < self.width).then_some(x)?;
            x = self.open_until(x, self.width, y);
            Some(start..x)
        })
    }
}
