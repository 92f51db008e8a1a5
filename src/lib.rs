//! Turns an OpenAPI spec and an intents file into a Plan, and a Plan into a Rust crate.

pub mod arguments;
pub mod bind;
mod bundle;
pub mod cli;
pub mod contract;
pub mod diagnostic;
pub mod diff;
mod draft;
pub mod emit;
pub mod intents;
pub mod interface;
mod lint;
mod printable;
pub mod project;
pub mod shape;
pub mod source;
pub mod spec;
pub mod testing;
