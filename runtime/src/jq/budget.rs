//! Bounds a run's work, memory and stack.
//!
//! jaq's hooks cannot return an error, and `try` must not catch one, so a run that passes a limit unwinds to `run`.

use super::syntax::on_own_thread;
use crate::threads::aside;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

/// The most bytes in one string, in one array's slots, or in one printed value.
const MAX_SIZE: usize = 64 << 20;

/// Work is counted in visits to an element. Running one term of the syntax tree takes about as long as this many.
const TERM: usize = 8;

/// A backstop for work that no count sees, such as a regex that backtracks.
const MAX_TIME: Duration = Duration::from_secs(30);
const WORK_BETWEEN_CLOCK_READS: usize = 1 << 14;

struct Limits {
    work: usize,
    /// Bytes allocated in all, whether or not they were freed again.
    memory: usize,
    stack: usize,
}

/// Little enough to spend on an async worker's thread.
const QUICK: Limits = Limits { work: 250_000 * TERM, memory: 16 << 20, stack: 256 << 10 };
const FULL: Limits = Limits { work: 50_000_000 * TERM, memory: 512 << 20, stack: 32 << 20 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exceeded {
    Work,
    Memory,
    Stack,
    Size,
    Nesting,
    NotFinite,
    /// A library panicked on an input that it did not foresee.
    Range,
}

impl Exceeded {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Work => "it does too much work. Look for an endless loop, and join long lists with INDEX",
            Self::Memory => "it builds too much data or repeats too often. Look for an endless loop",
            Self::Stack => "it recurses too deeply",
            Self::Size => "it builds a value of more than 64 MB",
            Self::Nesting => "it nests arrays and objects too deeply",
            Self::NotFinite => "a number came out as NaN or infinity",
            Self::Range => "a function was given a value outside its range",
        }
    }

    pub fn stop(self) -> ! {
        resume_unwind(Box::new(self))
    }
}

thread_local! {
    static WORK: Cell<usize> = const { Cell::new(0) };
    static MEMORY: Cell<usize> = const { Cell::new(0) };
    static STACK_START: Cell<usize> = const { Cell::new(0) };
    static STACK: Cell<usize> = const { Cell::new(0) };
    static FIRST_CLOCK_READ: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs `task`, which has no side effects: first here within small limits, then, if need be, anew on its own thread.
pub fn run<T: Send>(task: impl Fn() -> T + Sync) -> Result<T, Exceeded> {
    match within(&QUICK, &task) {
        Err(Exceeded::Work | Exceeded::Memory | Exceeded::Stack) => {
            aside(|| on_own_thread(2 * FULL.stack, || within(&FULL, &task)))
        }
        outcome => outcome,
    }
}

fn within<T>(limits: &Limits, task: &impl Fn() -> T) -> Result<T, Exceeded> {
    WORK.set(limits.work - limits.work % WORK_BETWEEN_CLOCK_READS - 1);
    MEMORY.set(limits.memory);
    STACK_START.set(stack_position());
    STACK.set(limits.stack);
    FIRST_CLOCK_READ.set(None);
    catch_unwind(AssertUnwindSafe(task)).map_err(|cause| cause.downcast_ref().copied().unwrap_or(Exceeded::Range))
}

/// Called before each term runs.
pub fn enter_term() {
    if STACK_START.get().abs_diff(stack_position()) > STACK.get() {
        Exceeded::Stack.stop();
    }
    work(TERM);
}

pub fn work(elements: usize) {
    let before = WORK.get();
    let Some(left) = before.checked_sub(elements) else { Exceeded::Work.stop() };
    WORK.set(left);
    if left / WORK_BETWEEN_CLOCK_READS != before / WORK_BETWEEN_CLOCK_READS {
        match FIRST_CLOCK_READ.get() {
            None => FIRST_CLOCK_READ.set(Some(Instant::now())),
            Some(start) if start.elapsed() > MAX_TIME => Exceeded::Work.stop(),
            Some(_) => {}
        }
    }
}

pub fn scan(bytes: usize) {
    work(1 + bytes / 64);
}

pub fn allocate(bytes: usize) {
    let Some(left) = MEMORY.get().checked_sub(bytes) else { Exceeded::Memory.stop() };
    MEMORY.set(left);
}

pub fn check_size(bytes: usize) {
    if bytes > MAX_SIZE {
        Exceeded::Size.stop();
    }
}

/// Counts adding to a value of `held` bytes, which is copied first if it is shared.
pub fn grow(held: usize, added: usize, is_shared: bool) {
    check_size(held.saturating_add(added));
    allocate(if is_shared { held + added } else { added });
}

fn stack_position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(&marker).addr()
}
