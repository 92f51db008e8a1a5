//! The major-version rule: from 1.0 on, a change that breaks callers needs a new major version.

use semver::Version;

use super::listed;
use super::lock::Lock;
use crate::contract::Contract;
use crate::diagnostic::Diagnostic;

pub fn check(previous: &Lock, version: &str, contract: &Contract) -> Option<Diagnostic> {
    let (before, after) = (Version::parse(&previous.version).ok()?, Version::parse(version).ok()?);
    // What comes before a major version's first release, as `2.0.0-rc.1` does, promises nothing yet.
    if before < Version::new(before.major.max(1), 0, 0) || after.major > before.major {
        return None;
    }
    let changes = Contract::changes(&previous.contract, contract).into_iter();
    let breaking = Vec::from_iter(changes.filter(|change| change.breaking).map(|change| change.to_string()));
    (!breaking.is_empty()).then(|| {
        let message = format!("version {after} would break the callers of version {before}:{}", listed(&breaking));
        let fix =
            format!("set `version = \"{}.0.0\"` under [server], or undo the change", before.major.saturating_add(1));
        Diagnostic::error("breaking-change", message).fix(fix)
    })
}
