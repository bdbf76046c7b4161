//! Verifies with a thread for each core. Called by `aap verify`.

use std::{
    io::Read,
    num::NonZero,
    ops::ControlFlow,
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, SyncSender, sync_channel},
    },
    thread,
};

use super::{
    Expectations, Verification,
    chain::Chain,
    lines::{Batch, Chunks, Worker},
};

/// Whoever takes a chunk queues its channel under the same lock, which keeps results in file order.
/// Both queues are bounded, which keeps the workers from running ahead.
struct Source<R> {
    chunks: Chunks<R>,
    queue: SyncSender<Receiver<Batch>>,
}

/// `progress` is told of each further run of bytes that has been checked.
pub(crate) fn verify_on_all_cores(
    input: impl Read + Send + 'static,
    expectations: &Expectations,
    mut progress: impl FnMut(u64),
) -> Verification {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let (queue, results) = sync_channel(4 * cores);
    let chunks = Chunks::new(input);
    let source = Arc::new(Mutex::new(Source { chunks, queue }));
    // Not scoped: a refusal must not wait for a worker that is blocked on a silent pipe.
    let workers: Vec<_> = (0..cores)
        .filter_map(|_| {
            let source = Arc::clone(&source);
            thread::Builder::new().spawn(move || work(&source)).ok()
        })
        .collect();
    drop(source);

    let mut chain = Chain::new(expectations);
    for batch in results.iter().flatten() {
        progress(batch.bytes);
        if chain.absorb(batch).is_break() {
            return chain.finish();
        }
    }
    if workers.is_empty() || workers.into_iter().any(|worker| worker.join().is_err()) {
        return Verification::unreadable("a thread of the verifier failed; this is our fault");
    }
    chain.finish()
}

fn work(source: &Mutex<Source<impl Read>>) -> Option<()> {
    let mut worker = Worker::default();
    loop {
        let (batches, receiver) = sync_channel(2);
        let chunk = {
            let mut source = source.lock().ok()?;
            let chunk = worker.take_chunk(&mut source.chunks)?;
            source.queue.send(receiver).ok()?;
            chunk
        };
        let deliver = |batch| match batches.send(batch) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        };
        worker.inspect(chunk, deliver).continue_value()?;
    }
}
