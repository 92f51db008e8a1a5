//! End-to-end tests. They are modules of one binary, since each test binary costs a link.

mod authoring;
mod bind;
mod cli;
mod conformance;
mod damaged;
mod delivery;
mod diff;
mod engine;
mod examples;
mod generated;
mod handlers;
mod harness;
mod http;
mod intents_tests;
mod lints;
#[cfg(unix)]
mod manual;
mod packs;
mod reference;
mod regeneration;
#[cfg(unix)]
mod services;
mod shape;
mod shape_mutations;
mod spec;
mod standalone;
mod support;
mod templates;
mod upstream;
mod wire;
