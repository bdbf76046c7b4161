//! Values that are worked out once, by whichever session asks first. Used for shared fixtures.

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    sync::{Arc, Mutex},
};

use crate::engine::lock;
use tokio::sync::OnceCell;

/// With the round of attempts that it belongs to.
type Name = (&'static str, u8);
type Cell = Arc<OnceCell<Box<dyn Any + Send + Sync>>>;

#[derive(Default)]
pub struct Memo(Mutex<HashMap<(TypeId, Name), Cell>>);

impl Memo {
    pub fn get<T: Clone + 'static>(&self, name: Name) -> Option<T> {
        let cells = lock(&self.0);
        cells
            .get(&(TypeId::of::<T>(), name))?
            .get()?
            .downcast_ref()
            .cloned()
    }

    /// The value of this type and name. `work` runs only if there is none, and others wait for it.
    pub async fn get_or_init<T: Clone + Send + Sync + 'static>(
        &self,
        name: Name,
        work: impl Future<Output = T>,
    ) -> T {
        self.get_or_try(name, async { Ok(work.await) }).await
    }

    /// The same, but what `work` gives as an error is its caller's alone, and the next one works anew.
    pub async fn get_or_try<T: Clone + Send + Sync + 'static>(
        &self,
        name: Name,
        work: impl Future<Output = Result<T, T>>,
    ) -> T {
        let cell = Arc::clone(lock(&self.0).entry((TypeId::of::<T>(), name)).or_default());
        let stored = cell.get_or_try_init(|| async { Ok(Box::new(work.await?) as _) });
        match stored.await {
            Ok(value) => value
                .downcast_ref::<T>()
                .expect("the type is part of the key")
                .clone(),
            Err(own) => own,
        }
    }
}
