//! Respells numbers for the parser as Python does: integers keep every digit, the rest are doubles.

pub(super) enum Token {
    /// Of this many bytes, to be kept as they are.
    Canonical(usize),
    /// The integer `-0`.
    NegativeZero,
    Float(usize, f64),
}

/// Reads the number that starts `text`. An error is the index of the byte that does not fit.
pub(super) fn read(text: &[u8]) -> Result<Token, usize> {
    let digits = |from: usize| {
        let run = text[from..].iter().take_while(|byte| byte.is_ascii_digit());
        match run.count() {
            0 => Err(from),
            count => Ok(from + count),
        }
    };
    let sign = usize::from(text.first() == Some(&b'-'));
    let integer = match text.get(sign) {
        Some(b'0') => sign + 1,
        _ => digits(sign)?,
    };
    let mut end = integer;
    if text.get(end) == Some(&b'.') {
        end = digits(end + 1)?;
    }
    if matches!(text.get(end), Some(b'e' | b'E')) {
        let signed = matches!(text.get(end + 1), Some(b'+' | b'-'));
        end = digits(end + 1 + usize::from(signed))?;
    }
    match &text[..end] {
        b"-0" => Ok(Token::NegativeZero),
        _ if end == integer => Ok(Token::Canonical(end)),
        float => {
            let value = str::from_utf8(float)
                .ok()
                .and_then(|text| text.parse().ok());
            Ok(Token::Float(end, value.ok_or(0_usize)?))
        }
    }
}

/// Python's `repr`. ryu has the same digits (the standard library breaks ties the other way), but
/// stays with plain notation one power of ten longer, and neither signs nor pads an exponent.
pub(super) fn write_float(value: f64, out: &mut Vec<u8>) {
    if value.is_sign_negative() {
        out.push(b'-');
    }
    if value.is_infinite() {
        return out.extend(b"Infinity");
    }
    let mut buffer = ryu::Buffer::new();
    let text = buffer.format_finite(value.abs()).as_bytes();
    if let Some([first, rest @ ..]) = text.strip_prefix(b"0.0000") {
        out.push(*first);
        if !rest.is_empty() {
            out.push(b'.');
            out.extend(rest);
        }
        out.extend(b"e-05");
    } else if let Some(at) = text.iter().position(|&byte| byte == b'e') {
        out.extend(&text[..=at]);
        match &text[at + 1..] {
            [b'-', digit] => out.extend([b'-', b'0', *digit]),
            negative @ [b'-', ..] => out.extend(negative),
            positive => out.extend(b"+".iter().chain(positive)),
        }
    } else {
        out.extend(text);
    }
}
