//! The choices of one sequence, from a seed. It is SplitMix64, written out so that no new release of
//! a library changes the sequences of a seed that someone has noted.
//! Used by `generate` and `values`.

pub struct Random(u64);

impl Random {
    /// Each sequence has choices of its own, whatever order the sequences are played in.
    pub fn new(seed: u64, sequence: usize) -> Self {
        Self(Self(seed).next() ^ Self(!(sequence as u64)).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// 0 if the bound is.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound.max(1) as u64) as usize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    /// There must be a choice.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
