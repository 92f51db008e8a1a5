//! End-to-end tests. They are modules of one binary, since each test binary costs a link.

mod cli;
mod damaged;
mod engine;
mod generated;
mod harness;
mod regeneration;
mod spec;
mod support;
mod templates;
