//! Sorting, spawning and reading YAML, for every folder. The libraries' own functions are large, and
//! are compiled anew for each caller's types, which every user pays for in the first build. These are not.

use std::cmp::Ordering;

use futures_util::FutureExt;
use serde::de::DeserializeOwned;
use tokio::task::JoinHandle;

pub fn spawn(work: impl Future + Send + 'static) -> JoinHandle<()> {
    tokio::spawn(work.map(drop).boxed())
}

/// For the kit's own files: an error about a value's type or name does not give its line.
pub fn from_yaml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(yaml_value(text)?).map_err(|error| error.to_string())
}

fn yaml_value(text: &str) -> Result<serde_json::Value, String> {
    serde_saphyr::from_str(text).map_err(|error| error.to_string())
}

/// A stable sort that asks for each item's key once.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], mut key: impl FnMut(&T) -> K) {
    let mut keys = Vec::with_capacity(items.len());
    for item in &*items {
        keys.push(key(item));
    }
    for (one, other) in swaps(keys.len(), &|one, other| keys[one].cmp(&keys[other])) {
        items.swap(one, other);
    }
}

/// The swaps that put so many items in order, given how those at two indexes compare.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|one, other| compare(*one, *other));
    let mut swaps = Vec::new();
    for start in 0..count {
        let mut place = start;
        // A place that is filled becomes its own source.
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sorts_as_the_library_does() {
        // Every list of up to six keys from 0 to 2.
        for (length, digits) in (0..=6).flat_map(|n| (0..3_u32.pow(n)).map(move |it| (n, it))) {
            let mut ours = Vec::from_iter((0..length).map(|at| (digits / 3_u32.pow(at) % 3, at)));
            let mut theirs = ours.clone();
            sort_by_key(&mut ours, |it| it.0);
            theirs.sort_by_key(|it| it.0);
            assert_eq!(ours, theirs);
        }
    }
}
