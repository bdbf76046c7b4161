//! Parses ids, times and scores, for `action` and `chain`.

use chrono::{NaiveDate, Weekday};
use uuid::{Uuid, Variant};

/// Only the hyphenated form, in either letter case.
pub(super) fn uuid(text: &[u8]) -> Option<u128> {
    let hyphenated: &[u8; 36] = text.try_into().ok()?;
    Some(Uuid::try_parse_ascii(hyphenated).ok()?.as_u128())
}

pub(super) fn is_version_4(id: u128) -> bool {
    let id = Uuid::from_u128(id);
    id.get_version_num() == 4 && id.get_variant() == Variant::RFC4122
}

/// Of a number in canonical spelling.
pub(super) fn is_from_0_to_1(number: &[u8]) -> bool {
    let parsed = || str::from_utf8(number).ok()?.parse::<f64>().ok();
    number.starts_with(b"0.") || parsed().is_some_and(|value| (0.0..=1.0).contains(&value))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    Utc,
    Other,
    Unstated,
}

/// The zone of an ISO 8601 date and time, in any of the standard's forms; chrono reads only the
/// RFC 3339 one.
pub(super) fn timestamp(text: &[u8]) -> Option<Zone> {
    let mut cursor = Cursor(text);
    let extended = cursor.date()?;
    cursor.eat(b"Tt").then_some(())?;
    cursor.time(extended)?;
    let zone = cursor.zone()?;
    cursor.0.is_empty().then_some(zone)
}

struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    #[inline(always)]
    fn eat<const N: usize>(&mut self, any_of: &[u8; N]) -> bool {
        let found = any_of.iter().any(|byte| self.0.first() == Some(byte));
        self.0 = &self.0[usize::from(found)..];
        found
    }

    #[inline(always)]
    fn number<const DIGITS: usize>(&mut self) -> Option<u32> {
        let (digits, rest) = self.0.split_first_chunk::<DIGITS>()?;
        let add = |sum: u32, digit: &u8| Some(sum * 10 + char::from(*digit).to_digit(10)?);
        let number = digits.iter().try_fold(0, add)?;
        self.0 = rest;
        Some(number)
    }

    fn digits_ahead(&self) -> usize {
        self.0
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count()
    }

    /// A calendar, ordinal or week date. Returns whether it has separators.
    fn date(&mut self) -> Option<bool> {
        let year = self.number::<4>()? as i32;
        let extended = self.eat(b"-");
        if self.eat(b"W") {
            let week = self.number::<2>()?;
            (self.eat(b"-") == extended).then_some(())?;
            let day = u8::try_from(self.number::<1>()?.checked_sub(1)?).ok()?;
            NaiveDate::from_isoywd_opt(year, week, Weekday::try_from(day).ok()?)?;
        } else if self.digits_ahead() == 3 {
            NaiveDate::from_yo_opt(year, self.number::<3>()?)?;
        } else {
            let month = self.number::<2>()?;
            (self.eat(b"-") == extended).then_some(())?;
            NaiveDate::from_ymd_opt(year, month, self.number::<2>()?)?;
        }
        Some(extended)
    }

    /// Hours, then optional minutes and seconds, the last of them with an optional fraction.
    fn time(&mut self, extended: bool) -> Option<()> {
        let mut parts = [self.number::<2>()?, 0, 0];
        for part in &mut parts[1..] {
            let more = if extended {
                self.eat(b":")
            } else {
                self.digits_ahead() > 0
            };
            if more {
                *part = self.number::<2>()?;
            }
        }
        let mut fraction: &[u8] = &[];
        if self.eat(b".,") {
            (fraction, self.0) = self.0.split_at(self.digits_ahead());
            fraction.first()?;
        }
        match parts {
            [0..24, 0..60, 0..60] | [23, 59, 60] => Some(()),
            [24, 0, 0] => fraction.iter().all(|&digit| digit == b'0').then_some(()),
            _ => None,
        }
    }

    fn zone(&mut self) -> Option<Zone> {
        if self.0.is_empty() {
            return Some(Zone::Unstated);
        }
        if self.eat(b"Zz") {
            return Some(Zone::Utc);
        }
        self.eat(b"+-").then_some(())?;
        let mut offset = self.number::<2>()?;
        if self.eat(b":") || !self.0.is_empty() {
            offset += self.number::<2>()?;
        }
        Some(if offset == 0 { Zone::Utc } else { Zone::Other })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(texts: &str, zone: Option<Zone>) {
        for text in texts.split('|') {
            assert_eq!(timestamp(text.as_bytes()), zone, "{text}");
        }
    }

    #[test]
    fn every_iso_8601_form_of_a_utc_time_is_read() {
        assert_all(
            "2026-03-04T10:30:00Z|2026-03-04T10:30:00.123456789+00:00|2026-03-04t10:30:00z|\
             2026-03-04T10:30:00,5+0000|2026-03-04T10:30+00|2026-03-04T10:30:00-00:00|\
             20260304T103000Z|2026-063T10:30:00Z|2026-W10-3T10:30:00Z|2026W103T10Z|\
             2024-02-29T00:00:00Z|2016-12-31T23:59:60Z|2026-03-04T24:00:00Z",
            Some(Zone::Utc),
        );
    }

    #[test]
    fn other_zones_and_none_are_told_apart() {
        assert_all(
            "2026-03-04T10:30:00+02:00|2026-03-04T10:30:00-00:30",
            Some(Zone::Other),
        );
        assert_all(
            "2026-03-04T10:30:00|2026-03-04T10:30:00.5",
            Some(Zone::Unstated),
        );
    }

    #[test]
    fn what_is_no_date_and_time_is_refused() {
        assert_all(
            "|2026-03-04|2026-03-04 10:30:00Z|2026-02-29T10:30:00Z|2026-13-01T10:30:00Z|\
             2026-03-04T25:00:00Z|2026-03-04T10:60:00Z|2026-03-04T10:30:60Z|2026-03-04T24:00:01Z|\
             2026-03-04T10:30:00.Z|2026-03-04T10:30:00+00:00Z|2026-03-04T10:30:00 UTC|\
             2026-3-4T10:30:00Z|2026-0304T10:30:00Z|2026-03-04T103000Z|1772620200|\
             2026-W10-8T10Z|2026-366T10Z|2026-03-04T10:30:00+00:",
            None,
        );
    }
}
