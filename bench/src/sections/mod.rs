//! One file per feature measured. To add one, write its `run` and list it here.

mod build;
mod diff;
mod serve;
mod specs;

use anyhow::Result;

use crate::Bench;

type Section = fn(&Bench) -> Result<()>;

pub const SECTIONS: &[(&str, Section)] =
    &[("serve", serve::run), ("build", build::run), ("specs", specs::run), ("diff", diff::run)];
