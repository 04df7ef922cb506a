//! A set of words in one number, which rules out most other words without comparing any letters.

use std::ops::BitOr;

/// A bit for each word, chosen by its first two bytes. Words share bits, so what passes must still be compared.
#[derive(Clone, Copy, Debug)]
pub struct Sieve(u64);

impl Sieve {
    pub const NOTHING: Self = Self(0);
    pub const ANYTHING: Self = Self(u64::MAX);

    pub fn of_word(word: &str) -> Self {
        /// Odd, so that each first letter starts at a bit of its own.
        const FIRST_BYTE_STEP: u32 = 11;
        let byte = |at: usize| u32::from(word.as_bytes().get(at).copied().unwrap_or(0));
        Self(1 << ((byte(0) * FIRST_BYTE_STEP + byte(1)) % u64::BITS))
    }

    /// Of every word that begins with `stem`.
    pub fn of_stem(stem: &str) -> Self {
        if stem.len() < 2 { Self::ANYTHING } else { Self::of_word(stem) }
    }

    pub fn may_share_a_word_with(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Sieve {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
