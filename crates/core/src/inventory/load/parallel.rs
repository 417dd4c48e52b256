//! Does independent work on several cores, and hands over the results in order.

use std::sync::mpsc;
use std::thread;

/// One thread takes in all the results, so more workers than this would only wait for it.
const MAX_WORKERS: usize = 4;

/// Calls `consume` with the result of `work` for each item, in the items' order.
///
/// The workers stay only a few items ahead of it, which bounds the memory, and have all ended when this returns.
pub(super) fn map_in_order<T: Sync, R: Send>(
    items: &[T],
    use_threads: bool,
    work: impl Fn(&T) -> R + Sync,
    consume: impl FnOnce(&mut dyn Iterator<Item = R>),
) {
    if !use_threads {
        return consume(&mut items.iter().map(work));
    }
    // Handing over wakes a thread, which costs about as much as reading a small file.
    let batches = || items.chunks((items.len() / 64).clamp(1, 32));
    let work_on = |batch: &[T]| batch.iter().map(&work).collect::<Vec<R>>();
    let workers = thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS).min(items.len());
    thread::scope(|scope| {
        let start = |worker: usize| {
            let (sender, receiver) = mpsc::sync_channel(1);
            let run = move || batches().skip(worker).step_by(workers).all(|batch| sender.send(work_on(batch)).is_ok());
            // A worker that the system refuses drops its sender, and then this thread does its share.
            drop(thread::Builder::new().spawn_scoped(scope, run));
            receiver
        };
        let receivers: Vec<_> = (0..workers).map(start).collect();
        let results = batches().zip(receivers.iter().cycle());
        consume(&mut results.flat_map(|(batch, receiver)| receiver.recv().unwrap_or_else(|_| work_on(batch))));
    });
}
