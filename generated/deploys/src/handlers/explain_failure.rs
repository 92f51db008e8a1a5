//! Compares two build logs. `Args` and `Api` are generated, in `src/api/explain_failure.rs`.

use mcpgen_runtime::handler::{self, Error};
use schemars::JsonSchema;
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::api::explain_failure::{Api, Args, GetBuildLog, ListDeploys};

#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    failed: String,
    /// The last deploy that succeeded before it.
    compared_with: String,
    /// Lines that only the failed deploy's log has.
    new_lines: Vec<String>,
    /// Lines that it lacks.
    missing_lines: Vec<String>,
}

pub async fn run(Args { service }: Args, api: Api) -> Result<Explanation, Error> {
    let deploys = api.list_deploys(ListDeploys { service: service.clone() }).limit(500).await?;
    let mut older = deploys.into_iter();
    let mut next = |status: &str, missing: &str| {
        let found = older.find(|deploy| deploy.status == status);
        found.map(|deploy| deploy.id).ok_or_else(|| Error::new(format!("Of {service}'s latest deploys, {missing}.")))
    };
    let failed = next("failed", "none has failed")?;
    let compared_with = next("succeeded", "none succeeded before the one that failed")?;

    let log = |id: &String| api.get_build_log(GetBuildLog { deploy_id: id.clone() });
    let logs = handler::all([&compared_with, &failed].map(log)).await?;
    let diff = TextDiff::from_lines(&logs[0], &logs[1]);
    let lines = |tag| {
        let changes = diff.iter_all_changes().filter(|change| change.tag() == tag);
        changes.map(|change| change.value().trim_end().to_owned()).collect()
    };
    Ok(Explanation {
        failed,
        compared_with,
        new_lines: lines(ChangeTag::Insert),
        missing_lines: lines(ChangeTag::Delete),
    })
}
