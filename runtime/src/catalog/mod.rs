//! Finds a catalog's tools from a request in plain words.

mod index;
mod vocabulary;

pub use index::Index;
