//! Remembers action ids for `chain`: the only part of the verifier that grows with the file.

use std::collections::HashSet;

use foldhash::fast::RandomState;

/// A table holds its old and new storage at once while it grows; many small ones never all do.
const SHARDS: usize = 64;

pub(super) struct Ids([HashSet<u128, RandomState>; SHARDS]);

impl Default for Ids {
    fn default() -> Self {
        Self(std::array::from_fn(|_| HashSet::default()))
    }
}

impl Ids {
    /// Whether each id has been seen. It is remembered only if its flag is set.
    ///
    /// Every look-up misses the cache, and only in a tight loop do those waits overlap.
    pub fn repeats(&mut self, ids: impl Iterator<Item = (Option<u128>, bool)>) -> Vec<bool> {
        ids.map(|(id, remember)| {
            id.is_some_and(|id| {
                let shard = &mut self.0[id as usize % SHARDS];
                if remember {
                    !shard.insert(id)
                } else {
                    shard.contains(&id)
                }
            })
        })
        .collect()
    }
}
