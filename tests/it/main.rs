//! End-to-end tests. They are modules of one binary, since each test binary costs a link.

mod harness;
mod spec;
mod support;
