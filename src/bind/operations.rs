//! Finds operations by what `call` says, and plans each once.

use std::collections::HashMap;
use std::sync::Arc;

use mcpgen_runtime::plan;
use serde_json::Value;

use super::auth;
use crate::diagnostic::{Diagnostic, Span};
use crate::intents::{self, Text};
use crate::{arguments, spec};

/// An operation that a step calls.
#[derive(Clone)]
pub struct Target<'a> {
    pub api: &'a spec::Api,
    pub operation: &'a spec::Operation,
    pub plan: Arc<plan::Operation>,
    pub(super) default_paginate: Option<&'a intents::Paginate>,
}

#[derive(Default)]
pub struct Operations<'a> {
    pub services: Vec<Service<'a>>,
    /// The names of the APIs whose spec did not load.
    lost: Vec<Option<String>>,
}

/// One API's operations.
pub struct Service<'a> {
    pub name: Option<String>,
    pub spec: &'a spec::Api,
    settings: Option<&'a intents::Api>,
    api: plan::Api,
    arguments: arguments::Operations<'a>,
    /// Indexes into the spec's operations, by id and by `GET /path`.
    by_name: HashMap<String, Vec<usize>>,
    planned: HashMap<usize, Result<Arc<plan::Operation>, String>>,
    warned_of_authorization: bool,
}

impl<'a> Operations<'a> {
    pub fn add(&mut self, settings: Option<&'a intents::Api>, spec: Option<&'a spec::Api>, api: &plan::Api) {
        let Some(spec) = spec else { return self.lost.push(api.name.clone()) };
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, operation) in spec.operations.iter().enumerate() {
            for name in operation.id.iter().filter(|id| **id != operation.route()).cloned().chain([operation.route()]) {
                by_name.entry(name).or_default().push(index);
            }
        }
        let idempotency_header = settings.and_then(|settings| Some(settings.idempotency_header.clone()?.value));
        self.services.push(Service {
            name: api.name.clone(),
            spec,
            settings,
            api: api.clone(),
            arguments: arguments::Operations::new(spec, api).with_idempotency_header(idempotency_header),
            by_name,
            planned: HashMap::new(),
            warned_of_authorization: false,
        });
    }

    pub fn definitions(&self) -> Value {
        Value::Object(self.services.iter().flat_map(|service| service.arguments.definitions().clone()).collect())
    }

    pub fn is_lost(&self, api: Option<&str>) -> bool {
        self.lost.iter().any(|lost| lost.as_deref() == api)
    }

    /// Splits `crm:listAccounts`. An id may hold a colon too, so only an API's name counts as a prefix.
    pub fn split<'t>(&self, call: &'t str) -> (Option<&'t str>, &'t str) {
        let is_api = |name: &str| self.position(Some(name)).is_some() || self.is_lost(Some(name));
        call.split_once(':').filter(|(api, _)| is_api(api)).map_or((None, call), |(api, name)| (Some(api), name))
    }

    pub fn position(&self, api: Option<&str>) -> Option<usize> {
        self.services.iter().position(|service| service.name.as_deref() == api)
    }

    pub fn resolve(&mut self, call: &Text, diagnostics: &mut Vec<Diagnostic>) -> Option<Target<'a>> {
        let (api, name) = self.split(&call.value);
        let at = self.position(api)?;
        let service = &mut self.services[at];
        let unusable = |reason: &str| {
            Diagnostic::error("unusable-operation", format!("`{name}` cannot be used: {reason}"))
                .fix("mend the spec, for instance with a file under `overlays`")
        };
        let fault = match service.by_name.get(name).map(Vec::as_slice) {
            Some(&[index]) => match service.target(index, Some(&call.span), diagnostics) {
                Ok(target) => return Some(target),
                Err(reason) => unusable(&reason),
            },
            Some(indexes) => {
                let routes: Vec<_> = indexes.iter().map(|&index| service.spec.operations[index].route()).collect();
                Diagnostic::error(
                    "ambiguous-operation",
                    format!("the spec gives the id `{name}` to several operations"),
                )
                .fix(format!("write one of: {}", routes.join(", ")))
            }
            None => match service.spec.skipped.iter().find(|skipped| is_named(&skipped.operation, name)) {
                Some(skipped) => unusable(&skipped.reason),
                None => self.unknown(&call.value),
            },
        };
        diagnostics.push(fault.at(&call.span));
        None
    }

    pub fn unknown(&self, call: &str) -> Diagnostic {
        let spelling: fn(&spec::Operation) -> String =
            if call.contains(" /") { spec::Operation::route } else { spec::Operation::name };
        let of_service = |service: &Service| -> Vec<_> {
            service.spec.operations.iter().map(|operation| service.qualified(&spelling(operation))).collect()
        };
        let names: Vec<_> = self.services.iter().flat_map(of_service).collect();
        Diagnostic::error("unknown-operation", format!("there is no operation `{call}`"))
            .suggest(call, names.iter().map(String::as_str))
    }
}

impl<'a> Service<'a> {
    /// The usable operations, then those that the spec's faults cost.
    pub fn all(&self) -> impl Iterator<Item = &'a spec::Operation> + use<'a> {
        self.spec.operations.iter().chain(self.spec.skipped.iter().map(|skipped| &skipped.operation))
    }

    pub fn operation(&self, index: usize) -> &'a spec::Operation {
        self.skipped(index).map_or_else(|| &self.spec.operations[index], |skipped| &skipped.operation)
    }

    fn skipped(&self, index: usize) -> Option<&'a spec::Skipped> {
        self.spec.skipped.get(index.checked_sub(self.spec.operations.len())?)
    }

    /// Its id, unless other operations have that too.
    pub fn unique_name(&self, operation: &spec::Operation) -> String {
        let name = operation.name();
        if self.by_name.get(&name).is_some_and(|all| all.len() > 1) { operation.route() } else { name }
    }

    /// The name as `call` spells it.
    pub fn qualified(&self, name: &str) -> String {
        self.name.as_ref().map_or_else(|| name.to_owned(), |api| format!("{api}:{name}"))
    }

    /// Fails with the reason why the operation cannot be used.
    pub fn target(
        &mut self,
        index: usize,
        used_at: Option<&Span>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Target<'a>, String> {
        if let Some(skipped) = self.skipped(index) {
            return Err(skipped.reason.clone());
        }
        let operation = self.operation(index);
        let planned = self.planned.entry(index).or_insert_with(|| {
            let mut planned = self.arguments.plan(operation)?;
            if self.settings.is_some_and(|settings| settings.base_url.is_some()) {
                planned.base_url = None;
            }
            Ok(Arc::new(planned))
        });
        let plan = planned.clone()?;
        if !self.warned_of_authorization {
            let warning = auth::check_parameters(operation, &plan.security, &self.api);
            self.warned_of_authorization = warning.is_some();
            diagnostics.extend(warning.map(|warning| Diagnostic { span: used_at.cloned(), ..warning }));
        }
        let default_paginate = self.settings.and_then(|settings| settings.paginate.as_ref());
        Ok(Target { api: self.spec, operation, plan, default_paginate })
    }
}

fn is_named(operation: &spec::Operation, name: &str) -> bool {
    operation.id.as_deref() == Some(name) || operation.route() == name
}
