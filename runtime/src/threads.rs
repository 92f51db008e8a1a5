//! How calls share threads.

use tokio::runtime::{Builder, Handle, RuntimeFlavor};

/// As the main thread has.
const STACK_BYTES: usize = 8 << 20;

/// A runtime with one worker. A call stays on one thread, where work stealing would add half to its cost. Unlike a
/// current-thread runtime, this kind can hand its other calls to a new thread for [`aside`].
pub(crate) fn single_worker() -> Builder {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).thread_stack_size(STACK_BYTES).enable_all();
    builder
}

/// Does long work without stalling other calls.
pub(crate) fn aside<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}
