//! Requests and replies in the form that a fixture keeps: with no credential, host or secret argument.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;
use url::Position;

use super::{Run, Stop};
use crate::engine::arguments::for_log;
use crate::ledger::digest;
use crate::plan::{Call, Paging};
use crate::testing::{Exchange, File, Tape};
use crate::upstream::{Body, Failure, MASK, Masker, Reply, Request, Sending};
use crate::value;

/// A longer body, such as an upload, is known by its hash.
const LONGEST_SENT: usize = 16 << 10;
const READ_BY_THE_ENGINE: [&str; 2] = ["link", "retry-after"];

impl Run<'_> {
    pub(super) async fn send_taped(
        &self,
        tape: &Tape,
        index: usize,
        call: &Call,
        request: &Request,
        sending: &Sending<'_>,
    ) -> Result<Reply, Failure> {
        let masker = self.masker();
        let mut exchange = self.request_of(call, request, &masker);
        if tape.is_replaying {
            return tape.replay(&exchange);
        }
        if let Err(Stop::Failed(prose)) = self.require_credentials(call) {
            return Err(Failure { prose, may_have_arrived: false, statuses: Vec::new() });
        }
        let sent = self.engine.upstreams.send(&call.operation, request, sending).await;
        match &sent {
            Ok(reply) => self.add_reply(&mut exchange, index, reply, &masker),
            Err(failure) => exchange.failure = Some(masker.text(&failure.prose)),
        }
        let links = call.pages.as_ref().is_some_and(|it| matches!(it.paging, Paging::Link(_) | Paging::LinkHeader));
        tape.record(
            exchange,
            self.now_micros,
            self.engine.upstreams.base_url_setting(&call.operation).filter(|_| links),
        );
        sent
    }

    /// `why` completes the sentence "The call was not recorded, since …".
    pub(super) fn spoil_recording(&self, why: &'static str) {
        if let Some(tape) = &self.engine.tape {
            tape.spoiled.get_or_init(|| why);
        }
    }

    /// For the arguments that the audit log masks.
    fn masker(&self) -> Masker {
        let given = value::to_json(&self.arguments);
        let mut secrets = Vec::new();
        masked_values(&given, &for_log(self.tool, self.program, &given), &mut secrets);
        Masker::new(&secrets)
    }

    fn request_of(&self, call: &Call, request: &Request, masker: &Masker) -> Exchange {
        let (operation, upstreams) = (&call.operation, &self.engine.upstreams);
        let base = upstreams.base_url(operation).ok();
        let target = &request.url[Position::BeforePath..Position::AfterQuery];
        let target =
            base.as_ref().and_then(|base| target.strip_prefix(base.path().trim_end_matches('/'))).unwrap_or(target);
        // A base URL's own query is a setting, and often a key.
        let own_query = base.as_ref().and_then(|base| base.query()).map(|query| format!("?{query}"));
        let target =
            own_query.map_or(target.into(), |own| target.replacen(&format!("{own}&"), "?", 1).replacen(&own, "", 1));
        let sent = request.body.as_ref().map(|body| match str::from_utf8(body) {
            Ok(text) if text.len() <= LONGEST_SENT && !is_multipart(request) => {
                text.parse().map_or_else(|_| masker.text(text).into(), |json| masker.json(json, true))
            }
            // A hash would let a weak password be guessed.
            _ if masker.text(&String::from_utf8_lossy(body)) != String::from_utf8_lossy(body) => MASK.into(),
            _ => format!("SHA-256 {}", digest([body])).into(),
        });
        Exchange {
            operation: operation.qualified_id(),
            request: format!("{} {}", request.method, masker.text(&target)),
            sent: sent.unwrap_or_default(),
            ..Exchange::default()
        }
    }

    fn add_reply(&self, exchange: &mut Exchange, index: usize, reply: &Reply, masker: &Masker) {
        exchange.status = Some(reply.status);
        let reads_headers = self.program.uses("headers");
        for name in reply.headers.keys().map(http::HeaderName::as_str) {
            if READ_BY_THE_ENGINE.contains(&name) || (reads_headers && name != "set-cookie") {
                let values = reply.headers.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
                exchange.headers.insert(name.into(), masker.text(&values.collect::<Vec<_>>().join(", ")));
            }
        }
        match &reply.body {
            Body::Binary { media_type, bytes } => {
                exchange.file = Some(File { media_type: media_type.clone(), base64: BASE64_STANDARD.encode(bytes) });
            }
            body => match self.body(index, body.clone()) {
                Ok(redacted) => exchange.body = masker.json(value::to_json(&redacted), reply.status >= 400),
                Err(reason) => exchange.unreadable = Some(reason),
            },
        }
    }
}

fn is_multipart(request: &Request) -> bool {
    request.headers.get(http::header::CONTENT_TYPE).is_some_and(|label| label.as_bytes().starts_with(b"multipart/"))
}

fn masked_values(given: &Value, masked: &Value, found: &mut Vec<String>) {
    let is_masked = masked == MASK;
    match given {
        Value::Object(fields) => {
            fields
                .iter()
                .for_each(|(name, it)| masked_values(it, if is_masked { masked } else { &masked[name] }, found));
        }
        Value::Array(items) => (items.iter().enumerate())
            .for_each(|(index, it)| masked_values(it, if is_masked { masked } else { &masked[index] }, found)),
        Value::String(text) if is_masked => found.push(text.clone()),
        Value::Number(number) if is_masked => found.push(number.to_string()),
        _ => {}
    }
}
