//! Computes, parses and prints SHA-256 values, for the recorder, the verifier and the public API.

use std::{fmt, str::FromStr};

use aws_lc_rs::digest::{SHA256, digest};

use super::Error;

/// A SHA-256 value, shown as 64 hex digits.
///
/// An action takes its context, parameters and result only as this type, so the data itself
/// cannot end up in a chain by mistake.
///
/// ```
/// use agent_tck::aap::{Digest, hash_prompt};
///
/// let digest = hash_prompt("Where is my order?");
/// assert_eq!(digest.to_string().parse::<Digest>()?, digest);
/// assert!("Where is my order?".parse::<Digest>().is_err());
/// # Ok::<(), agent_tck::aap::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
// Held as lower-case hex, which is how a verifier meets nearly all of them.
pub struct Digest([u8; 64]);

impl Digest {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
        let mut hex = [0; 64];
        let (pairs, _) = hex.as_chunks_mut::<2>();
        for (pair, byte) in pairs.iter_mut().zip(digest(&SHA256, bytes).as_ref()) {
            *pair = [digit(byte >> 4), digit(byte & 0xf)];
        }
        Self(hex)
    }

    /// Either letter case.
    #[inline]
    pub(crate) fn from_hex(text: &[u8]) -> Option<Self> {
        let mut hex: [u8; 64] = text.try_into().ok()?;
        const ONES: u64 = u64::MAX / 0xff;
        // Eight bytes at once: this sets the top bit of each ASCII byte that lies in the range.
        let within = |word: u64, low: u8, high: u8| {
            let from = |least: u8| word.wrapping_add(ONES * u64::from(0x80 - least));
            from(low) & !from(high + 1)
        };
        let mut invalid = 0;
        for bytes in hex.as_chunks_mut::<8>().0 {
            let word = u64::from_le_bytes(*bytes);
            let lower = word | (ONES * 0x20);
            let is_hex = within(word, b'0', b'9') | within(lower, b'a', b'f');
            invalid |= (word | !is_hex) & (ONES * 0x80);
            *bytes = lower.to_le_bytes();
        }
        (invalid == 0).then_some(Self(hex))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_hex(text.trim().as_bytes())
            .ok_or_else(|| Error::Refused("a SHA-256 value is 64 hex digits".into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_hex_digits_are_taken_at_every_place() {
        for (place, byte) in (0..64).flat_map(|place| (0..=255).map(move |byte| (place, byte))) {
            let mut text = [b'7'; 64];
            text[place] = byte;
            let read = Digest::from_hex(&text).map(|digest| digest.0.to_vec());
            assert_eq!(
                read,
                u8::is_ascii_hexdigit(&byte).then(|| text.to_ascii_lowercase())
            );
        }
    }
}
