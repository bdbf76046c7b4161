//! Decodes and respells strings for the parser. As in Python, a lone surrogate is a code point.

use std::cmp::Ordering;

use super::Problem;

/// How many bytes at the start of a string's content are their own canonical spelling.
#[inline(always)]
pub(super) fn plain_length(text: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, rest) = text.as_chunks::<8>();
    for (index, bytes) in words.iter().enumerate() {
        // Eight bytes at once. Each term sets the top bit of the bytes that it looks for, and can
        // disturb only later bytes, so the lowest bit set is exact.
        let word = u64::from_le_bytes(*bytes);
        // Flipping bit 1 turns `"` into 0x20, next to the control characters. 0xff shows here too.
        let quote_or_control = (word ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * b'\\' as u64)).wrapping_sub(ONES);
        let above_tilde = word.wrapping_add(ONES);
        let found = (quote_or_control | backslash | above_tilde) & (ONES * 0x80);
        if found != 0 {
            return index * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&byte| is_plain(byte)).count()
}

fn is_plain(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

/// The first code point of a string's content, and the bytes that spell it.
pub(super) fn read_point(text: &[u8]) -> Result<(u32, usize), Problem> {
    match *text {
        [] | [b'\\'] => Err(Problem::Cut),
        [b'\\', b'u', ..] => read_unicode_escape(text),
        [b'\\', letter, ..] => {
            let byte = match letter {
                b'"' | b'\\' | b'/' => letter,
                b'b' => 0x08,
                b'f' => 0x0c,
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                _ => return Err(Problem::Expected("a valid escape after `\\`")),
            };
            Ok((byte.into(), 2))
        }
        [..0x20, ..] => Err(Problem::Control),
        [byte @ ..0x80, ..] => Ok((byte.into(), 1)),
        [lead, ..] => {
            let length = text.len().min(lead.leading_ones() as usize);
            match str::from_utf8(&text[..length]).map(|text| text.chars().next()) {
                Ok(Some(point)) => Ok((point.into(), length)),
                Err(error) if error.error_len().is_none() => Err(Problem::Cut),
                _ => Err(Problem::Encoding),
            }
        }
    }
}

fn read_unicode_escape(text: &[u8]) -> Result<(u32, usize), Problem> {
    let first = read_unit(&text[2..])?;
    if let (0xd800..0xdc00, [b'\\', b'u', digits @ ..]) = (first, &text[6..])
        && let Ok(second @ 0xdc00..0xe000) = read_unit(digits)
    {
        return Ok((0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00), 12));
    }
    Ok((first, 6))
}

fn read_unit(digits: &[u8]) -> Result<u32, Problem> {
    (0..4).try_fold(0, |unit, index| {
        let digit = char::from(*digits.get(index).ok_or(Problem::Cut)?).to_digit(16);
        Ok(unit << 4 | digit.ok_or(Problem::Expected("four hex digits after `\\u`"))?)
    })
}

pub(super) fn write_point(point: u32, out: &mut Vec<u8>) {
    match point {
        0x08 => out.extend(b"\\b"),
        0x09 => out.extend(b"\\t"),
        0x0a => out.extend(b"\\n"),
        0x0c => out.extend(b"\\f"),
        0x0d => out.extend(b"\\r"),
        0x22 | 0x5c => out.extend([b'\\', point as u8]),
        0x20..0x7f => out.push(point as u8),
        0x10000.. => {
            write_unit(0xd800 + ((point - 0x10000) >> 10), out);
            write_unit(0xdc00 + (point & 0x3ff), out);
        }
        _ => write_unit(point, out),
    }
}

fn write_unit(unit: u32, out: &mut Vec<u8>) {
    let digit = |shift: u32| b"0123456789abcdef"[(unit >> shift & 0xf) as usize];
    out.extend([b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
}

/// The code points of a string's content that has been parsed before.
fn points(mut content: &[u8]) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let (point, length) = read_point(content).ok()?;
        content = &content[length..];
        Some(point)
    })
}

#[cold]
pub(super) fn compare(left: &[u8], right: &[u8]) -> Ordering {
    points(left).cmp(points(right))
}

fn write_utf8(point: char, out: &mut Vec<u8>) {
    out.extend(point.encode_utf8(&mut [0; 4]).as_bytes());
}

/// A string's content as UTF-8. A lone surrogate gets three bytes, as from Python's `surrogatepass`.
pub(crate) fn unquote(content: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(content.len());
    for point in points(content) {
        let six_bits = |shift: u32| 0x80 | (point >> shift & 0x3f) as u8;
        match char::from_u32(point) {
            Some(point) => write_utf8(point, &mut out),
            None => out.extend([0xed, six_bits(6), six_bits(0)]),
        }
    }
    out
}

/// Canonical text as Python writes it with `ensure_ascii=False`.
pub(crate) fn unescape_non_ascii(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    while let Some(at) = memchr::memchr(b'\\', text)
        && let Ok((point, length)) = read_point(&text[at..])
    {
        out.extend(&text[..at]);
        match char::from_u32(point) {
            Some(point @ '\x7f'..) => write_utf8(point, &mut out),
            _ => out.extend(&text[at..at + length]),
        }
        text = &text[at + length..];
    }
    out.extend(text);
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_word_scan_agrees_with_the_byte_scan() {
        for first in 0..=255 {
            for second in 0..=255 {
                let text = [b'a', b'!', first, second, b'#', b' ', b'~', b']', b'"'];
                let plain = text.iter().take_while(|&&byte| is_plain(byte)).count();
                assert_eq!(plain_length(&text), plain, "{first:#x} {second:#x}");
            }
        }
    }
}
