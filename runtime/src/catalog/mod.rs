//! Finds a catalog's tools from a request in plain words.

mod index;

pub use index::Index;
