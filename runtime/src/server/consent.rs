//! How a client's user is asked to confirm.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{
    ElicitRequest, ElicitRequestParams, ElicitationAction, ElicitationSchema, InputRequest, InputRequiredResult,
    InputResponses,
};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};

use crate::engine::Consent;

const REQUEST_KEY: &str = "confirm";
const ANSWER_TIMEOUT: Duration = crate::ledger::tokens::LIFETIME;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ConfirmMode {
    /// Elicitation where the client has it, else a token
    #[default]
    Auto,
    /// Elicitation only: an agent cannot confirm for the user
    Human,
    /// A token only, for hosts that decline without asking
    Token,
}

pub(super) fn route<'a>(
    mode: ConfirmMode,
    context: &RequestContext<RoleServer>,
    state: Option<&'a str>,
    responses: Option<&InputResponses>,
    ask: &'a (dyn Fn(String) -> BoxFuture<'static, Result<bool, String>> + Sync),
) -> Consent<'a> {
    let can_elicit =
        || context.client_capabilities().and_then(|can| can.elicitation).is_some_and(|modes| modes.supports_form());
    match mode {
        ConfirmMode::Token => Consent::Token,
        ConfirmMode::Auto if !can_elicit() => Consent::Token,
        ConfirmMode::Human if !can_elicit() => Consent::Unavailable,
        _ if super::is_modern(context) => {
            let action = responses.and_then(|responses| responses.get(REQUEST_KEY)?["action"].as_str());
            Consent::Deferred(state.zip(action.map(|action| action == "accept")))
        }
        _ => Consent::Live(ask),
    }
}

/// The legacy way: a request to the client in the middle of the call.
pub(super) fn ask(peer: Peer<RoleServer>, question: String) -> BoxFuture<'static, Result<bool, String>> {
    async move {
        let answer = peer.create_elicitation_with_timeout(form(question), Some(ANSWER_TIMEOUT)).await;
        Ok(answer.map_err(|error| error.to_string())?.action == ElicitationAction::Accept)
    }
    .boxed()
}

/// The modern way: the client repeats the call with the answer. The state is the token, whose meaning stays in the ledger.
pub(super) fn input_required(question: String, token: String) -> InputRequiredResult {
    let request = InputRequest::Elicitation(ElicitRequest::new(form(question)));
    InputRequiredResult::new(Some([(REQUEST_KEY.to_owned(), request)].into()), Some(token))
}

/// A form with no fields: accepting it is the yes.
fn form(message: String) -> ElicitRequestParams {
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message,
        requested_schema: ElicitationSchema::new([].into()),
    }
}
