//! The Plan's types, the one engine that runs them, and the MCP server.
//!
//! This crate knows nothing of OpenAPI, TOML or templates.

mod answer;
mod audit;
#[cfg(feature = "catalog")]
pub mod catalog;
pub mod cli;
pub mod engine;
pub mod handler;
#[cfg(feature = "http")]
pub mod http;
pub mod jq;
mod ledger;
pub mod plan;
mod private;
pub mod schema;
pub mod server;
#[cfg(feature = "sources")]
pub mod sources;
pub mod suggest;
#[cfg_attr(not(feature = "telemetry"), path = "telemetry/absent.rs")]
mod telemetry;
pub mod testing;
mod threads;
pub mod upstream;
pub mod uri;
pub mod value;

pub use answer::estimate_tokens;
pub use cli::main;
pub use engine::listing;
