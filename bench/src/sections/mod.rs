//! One file per feature measured. To add one, write its `run` and list it here.

mod build;
mod callers;
mod checker;
mod compile;
mod composed;
mod diff;
mod endurance;
mod features;
mod ledger;
mod serve;
mod specs;
mod tokens;

use anyhow::Result;

use crate::Bench;

type Section = fn(&Bench) -> Result<()>;

pub const SECTIONS: &[(&str, Section)] = &[
    ("compile", compile::run),
    ("serve", serve::run),
    ("composed", composed::run),
    ("features", features::run),
    ("ledger", ledger::run),
    ("endurance", endurance::run),
    ("callers", callers::run),
    ("tokens", tokens::run),
    ("build", build::run),
    ("checker", checker::run),
    ("specs", specs::run),
    ("diff", diff::run),
];
