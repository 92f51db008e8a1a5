//! The Plan's types, the one engine that runs them, and the MCP server.
//!
//! This crate knows nothing of OpenAPI, TOML or templates.

#[cfg(feature = "catalog")]
pub mod catalog;
pub mod jq;
pub mod plan;
pub mod schema;
pub mod suggest;
pub mod upstream;
pub mod value;
