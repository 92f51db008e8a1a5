//! One request and its reply, for reads and writes alike.

use std::sync::Arc;
use std::time::Duration;

use http::HeaderMap;

use super::scope::Scope;
use super::{Rejection, Run, Stop, lock};
use crate::answer::{Attachment, object};
use crate::plan::{Api, Call};
use crate::upstream::{self, Body, MASK, Request, Sending};
use crate::value::{self, Val};

/// The most elements that `for_each` takes.
pub(super) const MAX_FAN_OUT: usize = 1000;

/// A reply as expressions see it: scrubbed and redacted.
#[derive(Clone)]
pub(super) struct Received {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Val,
    /// Why there is no body to read.
    pub unreadable: Option<String>,
    pub next_link: Option<String>,
    pub retry_after: Option<Duration>,
    /// It answers the resend of a write whose first outcome is unknown.
    pub follows_unknown: bool,
}

impl Received {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn headers_value(&self) -> Val {
        let joined = |name| {
            let values = self.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
            Val::from(values.collect::<Vec<_>>().join(", "))
        };
        object(self.headers.keys().map(|name| (name.as_str(), joined(name))))
    }
}

impl Run<'_> {
    pub(super) fn api(&self, index: usize) -> &Api {
        &self.engine.plan.apis[self.program.steps[index].api]
    }

    /// The elements of `for_each`, if the step has it.
    pub(super) fn elements(&self, index: usize, call: &Call, scope: &Scope) -> Result<Option<Vec<Val>>, Stop> {
        let Some(source) = &call.for_each else { return Ok(None) };
        let list = scope.evaluate(source)?;
        let Val::Arr(elements) = &list else {
            let kind = value::type_name(&list);
            return Err(Stop::Failed(format!("`for_each` needs an array, but `{}` gave {kind}.", source.0)));
        };
        if elements.len() > MAX_FAN_OUT {
            let (id, count) = (&call.operation.id, elements.len());
            let limit = format!("{id} would be called for {count} items, and the limit is {MAX_FAN_OUT}");
            self.stop_short(index, 0, call, &limit, &format!("Only the first {MAX_FAN_OUT} are included."))?;
        }
        Ok(Some(elements.iter().take(MAX_FAN_OUT).cloned().collect()))
    }

    /// A limit was reached with more to come: a note where the step allows a part, else the end of the call.
    pub(super) fn stop_short(
        &self,
        index: usize,
        element: usize,
        call: &Call,
        limit: &str,
        kept: &str,
    ) -> Result<(), Stop> {
        if !call.partial {
            return Err(Stop::Failed(format!(
                "{limit}. An answer from part of the data would mislead. Narrow the request."
            )));
        }
        self.note(index, element, format!("The result is partial: {limit}. {kept}"));
        Ok(())
    }

    /// The operation's arguments, checked against its schema. `later` names one that paging fills in.
    pub(super) fn operation_arguments(
        &self,
        index: usize,
        call: &Call,
        scope: &Scope,
        later: Option<&str>,
    ) -> Result<Val, Stop> {
        if self.program.steps[index].validator.is_none() {
            return Ok(self.arguments.clone());
        }
        let mut fields = scope.bind_fields(&call.with)?;
        if let (true, Val::Obj(given)) = (call.forward, &self.arguments) {
            let known = &call.operation.input.value()["properties"];
            let is_free = |name: &str| known.get(name).is_some() && call.with.iter().all(|(bound, _)| bound != name);
            let forwarded = given.iter().filter(|(name, _)| value::as_str(name).is_some_and(is_free));
            fields.extend(forwarded.map(|(name, field)| (name.clone(), field.clone())));
        }
        self.checked_arguments(index, call, value::to_json(&Val::obj(fields)), later)
    }

    pub(super) fn checked_arguments(
        &self,
        index: usize,
        call: &Call,
        mut json: serde_json::Value,
        later: Option<&str>,
    ) -> Result<Val, Stop> {
        let validator = self.program.steps[index].validator.as_ref();
        let faults = validator.and_then(|validator| validator.check(&mut json).err()).unwrap_or_default();
        let faults = faults.into_iter().filter(|fault| later.is_none() || fault.argument.as_deref() != later);
        let faults: Vec<_> = faults.map(|fault| fault.prose).collect();
        if !faults.is_empty() {
            let id = &call.operation.id;
            return Err(Stop::Failed(format!(
                "{id} was not called, since it would not accept these values. {}",
                faults.join(" ")
            )));
        }
        Ok(value::from_json(&json))
    }

    pub(super) fn prepare(&self, index: usize, call: &Call, arguments: &Val, scope: &Scope) -> Result<Request, Stop> {
        let mut headers = Vec::new();
        for (name, template) in &self.api(index).headers {
            let header = self.program.template(template).binding(scope)?.filter(|header| !matches!(header, Val::Null));
            headers.extend(header.map(|header| (name.clone(), value::to_text(&header))));
        }
        self.engine.upstreams.prepare(&call.operation, arguments, &headers).map_err(Stop::Failed)
    }

    pub(super) async fn send(
        &self,
        index: usize,
        call: &Call,
        request: &Request,
        idempotency_key: Option<&str>,
    ) -> Result<Received, upstream::Failure> {
        self.trace(index, || {
            let body = request.body.as_ref().map(|body| format!(" {}", String::from_utf8_lossy(body)));
            format!("{} {}{}", request.method, request.url, body.unwrap_or_default())
        });
        // A tool that is given longer than the default for one request must be able to use that time.
        let timeout = call.timeout.or(self.api(index).timeout).or(self.tool.timeout);
        let sending = Sending { access: call.access, timeout, idempotency_key };
        let sent = match &self.engine.tape {
            None => self.engine.upstreams.send(&call.operation, request, &sending).await,
            Some(tape) => Box::pin(self.send_taped(tape, index, call, request, &sending)).await,
        };
        let reply = sent.inspect_err(|failure| lock(&self.context.statuses).extend(&failure.statuses))?;
        lock(&self.context.statuses).extend(reply.earlier_statuses.iter().chain([&reply.status]));
        self.trace(index, || format!("HTTP {}", reply.status));

        let next_link = call.pages.as_ref().and_then(|_| reply.next_link());
        let retry_after = (reply.status >= 400).then(|| reply.retry_after()).flatten();
        let (body, unreadable) = match self.body(index, reply.body) {
            Ok(body) => (body, None),
            Err(reason) => (Val::Null, Some(reason)),
        };
        Ok(Received {
            status: reply.status,
            headers: reply.headers,
            body,
            unreadable,
            next_link,
            retry_after,
            follows_unknown: reply.follows_unknown,
        })
    }

    pub(super) fn body(&self, index: usize, body: Body) -> Result<Val, String> {
        match body {
            Body::Empty => Ok(Val::Null),
            Body::Text(text) => Ok(Val::from(text)),
            Body::Unreadable(reason) => Err(reason),
            Body::Json(json) => self.api(index).redact.iter().try_fold(json, |json, path| {
                let redacted = self.program.expression(path).replace(json, &value::string(MASK), &self.scope());
                // The fault's own words could quote what was to be hidden.
                redacted.map_err(|_| format!("the `redact` path `{}` could not be applied to it", path.0))
            }),
            Body::Binary { media_type, bytes } => {
                let stand_in = object([("media_type", value::string(&media_type)), ("bytes", Val::from(bytes.len()))]);
                lock(&self.attachments).push((stand_in.clone(), Attachment { media_type, bytes }));
                Ok(stand_in)
            }
        }
    }

    /// Whether `fail_when` says that this success is a failure.
    pub(super) fn reports_failure(&self, index: usize, reply: &Received, scope: &Scope) -> Result<bool, Stop> {
        let Some(condition) = &self.api(index).fail_when else { return Ok(false) };
        match scope.with_reply(reply).holds(condition) {
            // One condition serves a whole API, and its fields mean nothing to a list, a text or an empty reply.
            Err(_) if !matches!(reply.body, Val::Obj(_)) => Ok(false),
            verdict => verdict,
        }
    }

    /// Fails on a body that the tool cannot rely on.
    pub(super) fn check_body(&self, call: &Call, reply: &Received) -> Result<(), Stop> {
        let id = &call.operation.id;
        if let Some(reason) = &reply.unreadable {
            let reason = reason.trim_end_matches('.');
            return Err(Stop::Failed(format!(
                "The reply to {id} (HTTP {}) could not be read: {reason}.",
                reply.status
            )));
        }
        match super::required::first_missing(&reply.body, &call.required_fields) {
            None => Ok(()),
            Some(path) => Err(Stop::Failed(format!(
                "The reply to {id} lacks `{path}`, which the API's spec requires and this tool reads. The API has \
                 probably changed, so trying again will not help: tell the server's operator."
            ))),
        }
    }
}

pub(super) fn rejected(step: usize, scope: &Scope, reply: Received) -> Stop {
    Stop::Rejected(Arc::new(Rejection { step, item: scope.item(), reply }))
}
