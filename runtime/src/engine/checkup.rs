//! Finds out whether calls could work: each API's address and credentials, and the ledger. It changes nothing upstream.

use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::Engine;
use crate::plan::{Access, Api, Call, Grant, Operation, Scheme, SchemeKind, Step, Tool};
use crate::upstream::Sending;
use crate::value::{self, Val};

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Finding {
    pub subject: String,
    pub health: Health,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Ok,
    /// It may work, and nothing shows that it does.
    Unsure,
    Failed,
}

type Verdict = (Health, String);

impl Engine {
    pub async fn checkup(&self, over_http: bool) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut add = |subject: &str, api: Option<&String>, (health, detail): Verdict| {
            let subject = api.map_or(subject.to_owned(), |api| format!("{subject} of {api}"));
            findings.push(Finding { subject, health, detail: self.upstreams.scrub(&detail) });
        };
        add("settings", None, self.check_settings());
        for api in &self.plan.apis {
            let calls = self.enabled().flat_map(|tool| &tool.steps).filter_map(Step::as_call);
            let calls = Vec::from_iter(calls.filter(|call| call.operation.api == api.name));
            let Some(first) = calls.first() else { continue };
            if let Err(why) = self.upstreams.base_url(&first.operation) {
                add("reach", api.name.as_ref(), (Health::Failed, why));
                continue;
            }
            self.check_credentials(api, &calls, over_http)
                .for_each(|verdict| add("credentials", api.name.as_ref(), verdict));
            add("reach", api.name.as_ref(), self.check_reach(api, &calls).await);
        }
        if self.meter.is_some() || self.enabled().any(|tool| tool.access == Access::Write) {
            let verdict = match self.check_store().await {
                Ok(None) => (Health::Ok, "it can be written".into()),
                Ok(Some(warning)) => (Health::Unsure, warning),
                Err(why) => (Health::Failed, why),
            };
            add("store", None, verdict);
        }
        findings
    }

    /// The tools, resources and prompts that the flags let some caller use.
    fn enabled(&self) -> impl Iterator<Item = &Tool> {
        let tools = self.tools.values().map(|entry| &entry.tool).chain(self.provided.tools());
        #[cfg(feature = "catalog")]
        let tools = tools.chain(self.catalog.tools());
        tools.filter(|tool| self.is_enabled(tool))
    }

    fn check_settings(&self) -> Verdict {
        let writes = self.tools.values().filter(|entry| entry.tool.access == Access::Write).count();
        let detail = match (self.tools.len() - writes, writes, self.allow_writes) {
            (reads, 0, _) => format!("tools: {reads} to read"),
            (reads, _, true) => format!("tools: {reads} to read, {writes} to write"),
            (reads, _, false) => format!("tools: {reads} to read; --allow-writes would add {writes}"),
        };
        (if self.enabled().next().is_some() { Health::Ok } else { Health::Failed }, detail)
    }

    /// One verdict for each way in which operations are authorised.
    fn check_credentials(&self, api: &Api, calls: &[&Call], over_http: bool) -> impl Iterator<Item = Verdict> {
        let is_callers = |scheme: &&Scheme| {
            scheme.from_header.is_some()
                || matches!(&scheme.kind, SchemeKind::OAuth2(oauth) if oauth.grant == Grant::TokenExchange)
        };
        let callers_bring = move |operation: &Operation| {
            let mut schemes = api.schemes.iter().filter(is_callers);
            over_http && schemes.any(|scheme| operation.security.iter().any(|names| names.contains(&scheme.name)))
        };
        let verdict = |operation: &Operation| match self.upstreams.check_credentials(operation) {
            Err(_) if callers_bring(operation) => ("each caller brings their own".to_owned(), Health::Unsure),
            Err(why) => (why, Health::Failed),
            Ok(()) => match self.upstreams.chosen_variables(operation).join(" and ") {
                variables if variables.is_empty() => ("none is sent".to_owned(), Health::Ok),
                variables => (format!("from {variables}"), Health::Ok),
            },
        };
        let verdicts: IndexMap<_, _> = calls.iter().map(|call| verdict(&call.operation)).collect();
        verdicts.into_iter().map(|(detail, health)| (health, detail))
    }

    /// Sends a GET that a tool would send anyway and that needs no argument, else asks for the API's root.
    async fn check_reach(&self, api: &Api, calls: &[&Call]) -> Verdict {
        let is_ready = |call: &&Call| self.upstreams.check_credentials(&call.operation).is_ok();
        let is_free = |call: &&Call| {
            let required = call.operation.input.value()["required"].as_array();
            call.access == Access::Read && call.operation.method == "GET" && required.is_none_or(Vec::is_empty)
        };
        let free = calls.iter().copied().filter(is_ready).filter(is_free);
        let read = free.min_by_key(|call| self.upstreams.chosen_variables(&call.operation).is_empty());
        let model = calls.iter().copied().find(is_ready);
        let root = Operation {
            api: api.name.clone(),
            id: "GET /".into(),
            method: "GET".into(),
            path: "/".into(),
            base_url: calls[0].operation.base_url.clone(),
            security: model.map(|call| call.operation.security.clone()).unwrap_or_default(),
            ..Operation::default()
        };
        let operation = read.map_or(&root, |call| &call.operation);
        let started = Instant::now();
        let (origin, status) = match self.probe(api, operation).await {
            Ok(answered) => answered,
            Err(why) => return (Health::Failed, why),
        };
        let answered = format!("{origin} answered {} with HTTP {status} in {:.0?}", operation.id, started.elapsed());
        match (read.is_some(), status) {
            (true, 200..=299) => (Health::Ok, answered),
            (true, 401) => (Health::Failed, format!("{answered}: it does not accept the credential")),
            (true, 404) => (Health::Failed, format!("{answered}: check the base URL's path")),
            (true, 500..) | (false, 502..=504) => (Health::Failed, answered),
            (true, _) => (Health::Unsure, answered),
            (false, _) => (Health::Unsure, format!("{answered}. Call a tool to test the path and the credential")),
        }
    }

    /// Gives the origin that was asked, and its status.
    async fn probe(&self, api: &Api, operation: &Operation) -> Result<(String, u16), String> {
        let mut headers = Vec::new();
        for (name, source) in &api.headers {
            let template = self.library()?.template(&source.0).map_err(|errors| super::describe(&errors))?;
            // A header that rests on the caller has no value here.
            let header = template.binding(self).ok().flatten().filter(|header| !matches!(header, Val::Null));
            headers.extend(header.map(|header| (name.clone(), value::to_text(&header))));
        }
        let request = self.upstreams.prepare(operation, &Val::obj(value::Map::default()), &headers)?;
        let sending = Sending { timeout: Some(PATIENCE), ..Sending::default() };
        let reply = self.upstreams.send(operation, &request, &sending).await.map_err(|failure| failure.prose)?;
        Ok((request.url.origin().ascii_serialization(), reply.status))
    }
}

/// What an expression sees outside any call.
impl crate::jq::Scope for Engine {
    fn variable(&self, name: &str) -> Val {
        if name == "vars" { self.vars.clone() } else { Val::Null }
    }

    fn is_absent(&self, _name: &str) -> bool {
        false
    }

    fn now(&self) -> f64 {
        jiff::Timestamp::now().as_duration().as_secs_f64()
    }
}
