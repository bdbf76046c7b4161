//! Holds a reply to an assertion. A mismatch is `Halt::Fail`, at the deepest place that shows it.
//! Used by the executor and by `client`.

use std::{cmp::Ordering, sync::Arc};

use chrono::DateTime;
use serde_json::Value;

use super::{
    assertion::{Assertion, JsonType, TextTest},
    model::{Claim, Quantifier},
    path::Place,
    pattern::Pattern,
    shape::Omitted,
    template::{Template, Values},
};
use crate::{
    a2a::{binding::is_withheld, checks::content_difference},
    engine::{Failure, Halt, text},
};

/// Whether a check passed, keeping apart the halts that are no verdict on the value.
pub fn passed(result: Result<(), Halt>) -> Result<bool, Halt> {
    match result {
        Ok(()) => Ok(true),
        Err(Halt::Fail(_)) => Ok(false),
        Err(other) => Err(other),
    }
}

/// One that cannot be judged, such as a stranger's task, does not hide a later one that holds.
fn any_holds(results: impl Iterator<Item = Result<bool, Halt>>) -> Result<bool, Halt> {
    let mut unknown = None;
    for result in results {
        match result {
            Ok(false) => {}
            Err(halt @ Halt::NotTestable(_)) => unknown = unknown.or(Some(halt)),
            decided => return decided,
        }
    }
    unknown.map_or(Ok(false), Err)
}

/// Nor does it hide a later one that fails.
fn all_pass(results: impl Iterator<Item = Result<(), Halt>>) -> Result<(), Halt> {
    any_holds(results.map(|result| result.map(|()| false))).map(drop)
}

impl Assertion {
    pub fn holds(&self, place: &Place<'_>, values: &Values) -> Result<bool, Halt> {
        passed(self.check(place, values))
    }

    pub fn holds_for_any<'a>(
        &self,
        places: impl IntoIterator<Item = Place<'a>>,
        values: &Values,
    ) -> Result<bool, Halt> {
        any_holds(places.into_iter().map(|place| self.holds(&place, values)))
    }

    /// Whether the verdict would rest on content that the kit has put a stand-in for.
    fn reads_withheld(&self, place: &Place<'_>) -> bool {
        fn holds_any(value: &Value) -> bool {
            match value {
                _ if is_withheld(value) => true,
                Value::Array(items) => items.iter().any(holds_any),
                Value::Object(members) => members.values().any(holds_any),
                _ => false,
            }
        }
        let value = place.value();
        match self {
            _ if place.is_among_withheld() => true,
            Self::Equals(_) | Self::Content(_) => value.is_some_and(holds_any),
            Self::Text(..) | Self::Matches { .. } | Self::Compare(..) => {
                value.is_some_and(is_withheld)
            }
            _ => false,
        }
    }

    pub fn check(&self, place: &Place<'_>, values: &Values) -> Result<(), Halt> {
        if self.reads_withheld(place) {
            return Err(Halt::NotTestable(format!(
                "it reads {} of a task that the run did not create, whose content the kit withholds",
                place.at
            )));
        }
        let value = place.value();
        let text = value.and_then(Value::as_str);
        let list = value.and_then(Value::as_array);
        let has_key = |key: &str| value.is_some_and(|value| value.get(key).is_some());
        let holds = match self {
            Self::Equals(wanted) => {
                let wanted = wanted.render(values)?;
                value.is_some_and(|value| same(value, &wanted))
            }
            Self::Type(JsonType::Null) => place.written == Some(&Value::Null),
            Self::Type(_) if !place.is_set() && matches!(place.omitted, Omitted::NoText { .. }) => {
                false
            }
            Self::Type(kind) => value.map(JsonType::of) == Some(*kind),
            Self::Exists(wanted) => place.is_set() == *wanted,
            Self::Text(test, piece) => {
                let piece = piece.text(values)?;
                text.is_some_and(|text| match test {
                    TextTest::Contains => text.contains(&piece),
                    TextTest::StartsWith => text.starts_with(&piece),
                    TextTest::EndsWith => text.ends_with(&piece),
                })
            }
            Self::Matches { source, compiled } => {
                let pattern = match compiled {
                    Some(pattern) => Arc::clone(pattern),
                    None => Pattern::new(&source.text(values)?).map_err(Halt::KitError)?,
                };
                text.map_or(Ok(false), |text| pattern.is_found_in(text))?
            }
            Self::Compare(bound, limit) => {
                let limit = limit.render(values)?;
                value
                    .and_then(|value| order(value, &limit))
                    .is_some_and(|order| bound.admits(order))
            }
            Self::Count(bound, limit) => {
                let limit = limit.render(values)?;
                let order = list.and_then(|list| order(&list.len().into(), &limit));
                order.is_some_and(|order| bound.admits(order))
            }
            Self::Member(member, inner) if value.is_some_and(Value::is_object) => {
                return inner.check(&place.member(member), values);
            }
            Self::Positions(items) if list.is_some() => {
                let mut items = items.iter().enumerate();
                return items.try_for_each(|(index, item)| item.check(&place.index(index), values));
            }
            Self::Items(inner) if has_key("items") => {
                return inner.check(&place.key("items", &Omitted::Unknown), values);
            }
            Self::Items(inner) if matches!(**inner, Self::Positions(_)) => {
                return inner.check(place, values);
            }
            Self::Items(inner) if list.is_some() => {
                return all_pass(
                    place
                        .elements()
                        .map(|element| inner.check(&element, values)),
                );
            }
            Self::Member(..) | Self::Positions(_) | Self::Items(_) => false,
            Self::AnyItem(inner) => inner.holds_for_any(place.elements(), values)?,
            Self::Content(wanted) => {
                let got = value.unwrap_or(&Value::Null);
                return content_difference(&place.at, &wanted.render(values)?, got)
                    .map_or(Ok(()), |failure| Err(failure.into()));
            }
            Self::AllOf(parts) => {
                return parts.iter().try_for_each(|part| part.check(place, values));
            }
            Self::AnyOf(parts) => {
                if any_holds(parts.iter().map(|part| part.holds(place, values)))? {
                    return Ok(());
                }
                false
            }
            Self::Not(inner) => !inner.holds(place, values)?,
            Self::OperatorOrMember { key, value, .. } if has_key(key) => {
                return Self::Equals(Template::clone(value))
                    .check(&place.key(key, &Omitted::Unknown), values);
            }
            Self::OperatorOrMember { operator, .. } => return operator.check(place, values),
        };
        if holds {
            return Ok(());
        }
        let expected = match self {
            Self::Member(..) => format!("an object with {}", self.describe(values)?),
            _ => self.describe(values)?,
        };
        let got = match (self, list) {
            (Self::Count(..), Some(list)) => text::count(list.len(), "item"),
            _ => place.show(),
        };
        Err(Failure::new(&place.at, expected, got).into())
    }
}

impl Claim {
    /// Checks one entry of `assertions` against its source.
    pub fn check(&self, source: Place<'_>, values: &Values) -> Result<(), Halt> {
        let Self {
            path, assertion, ..
        } = self;
        let start = path.follow(source.clone());
        let Some(quantifier) = self.quantifier else {
            return assertion.check(&start, values);
        };
        let at = [source.at.clone(), path.to_string()].join(".");
        let at = at.trim_matches('.').replace(".[", "[");
        let mut places = Vec::new();
        for place in path.spread(source) {
            if self
                .filter
                .as_ref()
                .map_or(Ok(true), |filter| filter.holds(&place, values))?
            {
                places.push(place);
            }
        }
        match quantifier {
            // Or "all" would hold of a reply that has nothing to look at.
            Quantifier::All
                if path.has_wildcard() && !start.value().is_some_and(Value::is_array) =>
            {
                Err(Failure::new(&start.at, "a list", start.show()).into())
            }
            Quantifier::All => all_pass(places.iter().map(|place| assertion.check(place, values))),
            Quantifier::Any if assertion.holds_for_any(places.iter().cloned(), values)? => Ok(()),
            Quantifier::Any => {
                let expected = format!("at least one match for {}", assertion.describe(values)?);
                let got = match places.first() {
                    Some(first) => {
                        format!("none among {}; the first is {}", places.len(), first.show())
                    }
                    None => "nothing there".to_owned(),
                };
                Err(Failure::new(at, expected, got).into())
            }
            Quantifier::None => all_pass(places.iter().map(|place| {
                if !assertion.holds(place, values)? {
                    return Ok(());
                }
                let expected = format!("no match for {}", assertion.describe(values)?);
                Err(Failure::new(&place.at, expected, place.show()).into())
            })),
        }
    }
}

/// Equality in which `1` is `1.0`: a number in a Struct is a double on gRPC.
fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(_), Value::Number(_)) => order(left, right) == Some(Ordering::Equal),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .zip(right)
                    .all(|(left, right)| same(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .all(|(key, left)| right.get(key).is_some_and(|right| same(left, right)))
        }
        _ => left == right,
    }
}

/// Orders numbers, numbers written as text (as ProtoJSON writes 64-bit ones), and timestamps.
pub fn order(left: &Value, right: &Value) -> Option<Ordering> {
    let whole = |value: &Value| match value {
        Value::String(text) => text.parse().ok(),
        _ => value.as_number()?.as_i128(),
    };
    let real = |value: &Value| value.as_f64().or_else(|| Some(whole(value)? as f64));
    let time = |value: &Value| DateTime::parse_from_rfc3339(value.as_str()?).ok();
    if let (Some(left), Some(right)) = (whole(left), whole(right)) {
        Some(left.cmp(&right))
    } else if let (Some(left), Some(right)) = (real(left), real(right)) {
        left.partial_cmp(&right)
    } else {
        Some(time(left)?.cmp(&time(right)?))
    }
}
