//! A spinner for work that turns out to be long, such as fetching a spec from a slow host.

use std::io::{IsTerminal, stderr};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::ProgressBar;

/// Most work ends sooner, and then nothing is drawn.
const DELAY: Duration = Duration::from_millis(500);
const FRAME: Duration = Duration::from_millis(100);

/// Draws only on a terminal, and leaves nothing there.
pub fn showing<T>(message: &'static str, work: impl FnOnce() -> T) -> T {
    if !stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let goes_on = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(DELAY) {
                let spinner = ProgressBar::new_spinner().with_message(message);
                while goes_on(FRAME) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        work()
    })
}
