//! What stands around a generated server in the examples, the tests and the benchmark.

pub mod apis;
pub mod checkout;
pub mod harness;
