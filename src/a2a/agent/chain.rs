//! Middleware: layers around an asynchronous function. Faults and variants are such layers.
//! `setup` collects them, and `wire` and webhook delivery run them.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};

/// Whatever lies further in: more layers, or the agent itself.
pub struct Next<In, Out>(Arc<dyn Fn(In) -> BoxFuture<'static, Out> + Send + Sync>);

pub type Layer<In, Out> = Box<dyn Fn(In, Next<In, Out>) -> BoxFuture<'static, Out> + Send + Sync>;

impl<In, Out> Clone for Next<In, Out> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<In: 'static, Out: 'static> Next<In, Out> {
    pub fn new<F>(handler: impl Fn(In) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Out> + Send + 'static,
    {
        Self(Arc::new(move |input| handler(input).boxed()))
    }

    /// The first layer is the outermost.
    pub fn wrapped_in(self, layers: Vec<Layer<In, Out>>) -> Self {
        layers.into_iter().rev().fold(self, |inner, layer| {
            Self(Arc::new(move |input| layer(input, inner.clone())))
        })
    }

    pub fn run(&self, input: In) -> BoxFuture<'static, Out> {
        (self.0)(input)
    }
}
