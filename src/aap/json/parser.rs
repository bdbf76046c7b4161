//! Parses the text of a `Document` in one pass. Input that is already canonical is copied whole.

use std::cmp::Ordering;

use super::{
    Document, MAX_DEPTH, MAX_TEXT, Member, Problem, SyntaxError, Unsorted, number, string,
};

pub(super) fn parse(text: &[u8], document: &mut Document) -> Result<(), SyntaxError> {
    let mut parser = Parser {
        text,
        at: 0,
        copied: 0,
        document,
    };
    parser.whole().map_err(|problem| SyntaxError {
        problem,
        offset: parser.at,
    })
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    /// Input from here to `at` is canonical, and not yet in the document.
    copied: usize,
    document: &'a mut Document,
}

impl Parser<'_> {
    fn whole(&mut self) -> Result<(), Problem> {
        if self.text.len() > MAX_TEXT {
            return Err(Problem::TooLong);
        }
        self.value(0)?;
        if self.token().is_some() {
            return Err(Problem::Trailing);
        }
        self.flush();
        Ok(())
    }

    /// Where the next byte will land in the document.
    fn offset(&self) -> u32 {
        (self.document.flat.len() + self.at - self.copied) as u32
    }

    fn flush(&mut self) {
        let pending = &self.text[self.copied..self.at];
        self.document.flat.extend_from_slice(pending);
        self.copied = self.at;
    }

    /// Drops the next bytes of input, and returns the place to write what stands for them.
    fn replace(&mut self, length: usize) -> &mut Vec<u8> {
        self.flush();
        self.at += length;
        self.copied = self.at;
        &mut self.document.flat
    }

    /// Skips white space, and returns the first byte of the next token.
    #[inline(always)]
    fn token(&mut self) -> Option<u8> {
        match *self.text.get(self.at)? {
            ..=b' ' => self.token_after_space(),
            byte => Some(byte),
        }
    }

    fn token_after_space(&mut self) -> Option<u8> {
        let space = |byte: &&u8| matches!(byte, b' ' | b'\t' | b'\r' | b'\n');
        self.replace(self.text[self.at..].iter().take_while(space).count());
        self.text.get(self.at).copied()
    }

    #[cold]
    fn expected(&self, what: &'static str) -> Problem {
        let rest = &self.text[self.at..];
        let words: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];
        if rest.is_empty() {
            Problem::Cut
        } else if words.iter().any(|word| rest.starts_with(word)) {
            Problem::NotFinite
        } else {
            Problem::Expected(what)
        }
    }

    #[inline(always)]
    fn value(&mut self, depth: usize) -> Result<(), Problem> {
        match self.token() {
            Some(b'"') => self.string().map(drop),
            first => self.other_value(first, depth),
        }
    }

    fn other_value(&mut self, first: Option<u8>, depth: usize) -> Result<(), Problem> {
        match first {
            Some(b'{' | b'[') if depth == MAX_DEPTH => Err(Problem::TooDeep),
            Some(b'{') => self.object(depth + 1),
            Some(b'[') => self.array(depth + 1),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.word(b"true"),
            Some(b'f') => self.word(b"false"),
            Some(b'n') => self.word(b"null"),
            _ => Err(self.expected("a value")),
        }
    }

    fn word(&mut self, word: &[u8]) -> Result<(), Problem> {
        let rest = &self.text[self.at..];
        if rest.starts_with(word) {
            self.at += word.len();
            Ok(())
        } else if word.starts_with(rest) {
            Err(Problem::Cut)
        } else {
            Err(self.expected("a value"))
        }
    }

    #[inline(never)]
    fn number(&mut self) -> Result<(), Problem> {
        let rest = &self.text[self.at..];
        match number::read(rest) {
            Ok(number::Token::Canonical(length)) => self.at += length,
            Ok(number::Token::NegativeZero) => self.replace(2).push(b'0'),
            Ok(number::Token::Float(length, value)) => {
                number::write_float(value, self.replace(length));
            }
            Err(valid) if valid == rest.len() => return Err(Problem::Cut),
            Err(_) => return Err(self.expected("a number")),
        }
        Ok(())
    }

    /// Returns whether the string's canonical spelling may have escapes.
    #[inline(always)]
    fn string(&mut self) -> Result<bool, Problem> {
        self.at += 1 + string::plain_length(&self.text[self.at + 1..]);
        let escaped = self.text.get(self.at) != Some(&b'"');
        if escaped {
            self.rest_of_string()?;
        }
        self.at += 1;
        Ok(escaped)
    }

    #[inline(never)]
    fn rest_of_string(&mut self) -> Result<(), Problem> {
        while self.text.get(self.at) != Some(&b'"') {
            let (point, length) = string::read_point(&self.text[self.at..])?;
            string::write_point(point, self.replace(length));
            self.at += string::plain_length(&self.text[self.at..]);
        }
        Ok(())
    }

    fn array(&mut self, depth: usize) -> Result<(), Problem> {
        self.at += 1;
        if self.token() != Some(b']') {
            loop {
                self.value(depth)?;
                match self.token() {
                    Some(b',') => self.at += 1,
                    Some(b']') => break,
                    _ => return Err(self.expected("`,` or `]`")),
                }
            }
        }
        self.at += 1;
        Ok(())
    }

    #[inline(never)]
    fn object(&mut self, depth: usize) -> Result<(), Problem> {
        let start = self.offset() as usize;
        let first = self.document.open.len();
        self.at += 1;
        if self.token() != Some(b'}') {
            loop {
                self.member(depth)?;
                match self.token() {
                    Some(b',') => self.at += 1,
                    Some(b'}') => break,
                    _ => return Err(self.expected("`,` or `}`")),
                }
            }
        }
        self.at += 1;
        self.flush();
        self.document.close_object(start, first);
        Ok(())
    }

    #[inline(always)]
    fn member(&mut self, depth: usize) -> Result<(), Problem> {
        if self.token() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let start = self.offset();
        let escaped = self.string()?;
        if self.token() != Some(b':') {
            return Err(self.expected("`:`"));
        }
        self.at += 1;
        let value = self.offset();
        self.value(depth)?;
        let member = Member {
            start,
            value,
            end: self.offset(),
            depth: depth as u16,
            escaped,
        };
        self.document.open.push(member);
        Ok(())
    }
}

impl Document {
    /// Files the members from `open[first]` on, of the object from `flat[start]` on, in key order.
    #[inline(never)]
    fn close_object(&mut self, start: usize, first: usize) {
        let flat = &self.flat;
        let own = &mut self.open[first..];
        self.outermost = self.members.len();
        if own.is_sorted_by(|a, b| compare(flat, a, b).is_lt()) {
            self.members.extend_from_slice(own);
        } else {
            // Stable, so that the last of equal keys is the last in the text.
            own.sort_by(|a, b| compare(flat, a, b));
            for equal in own.chunk_by(|a, b| a.key_in(flat) == b.key_in(flat)) {
                self.members.extend(equal.last());
                self.duplicate = self.duplicate.or(equal.get(1).copied());
            }
            self.unsorted.push(Unsorted {
                text: start..flat.len(),
                members: self.outermost..self.members.len(),
            });
        }
        self.open.truncate(first);
    }
}

/// Keys sort by code point, before escaping.
#[inline(always)]
fn compare(flat: &[u8], a: &Member, b: &Member) -> Ordering {
    let (left, right) = (a.key_in(flat), b.key_in(flat));
    if a.escaped || b.escaped {
        string::compare(left, right)
    } else {
        // Keys mostly differ within a few bytes, sooner than a call to memcmp pays off.
        match left.iter().zip(right).find(|(left, right)| left != right) {
            Some((left, right)) => left.cmp(right),
            None => left.len().cmp(&right.len()),
        }
    }
}
