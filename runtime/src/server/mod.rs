//! The engine as an MCP server, for both protocol eras.

mod consent;
#[cfg(feature = "http")]
pub(crate) mod direct;
mod progress;
mod result;
pub mod stdio;

use std::sync::Arc;

use http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams, ProtocolVersion,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio_util::sync::CancellationToken;

pub use consent::ConfirmMode;
pub(crate) use result::tool_result;

use crate::engine::{Caller, Engine, Invocation, Outcome};
use crate::telemetry::Span;

#[derive(Clone)]
pub struct Server {
    engine: Arc<Engine>,
    confirm: ConfirmMode,
    local: Arc<Caller>,
}

/// What HTTP knows of a request that it has let in. It reaches the handlers in the request's extensions.
#[derive(Clone)]
pub(crate) struct Admission {
    pub caller: Arc<Caller>,
    /// Replaces the SDK's, which also fires when a legacy client merely disconnects.
    pub cancel: Option<CancellationToken>,
}

impl Server {
    pub fn new(engine: Arc<Engine>, confirm: ConfirmMode) -> Self {
        Self { engine, confirm, local: Arc::new(Caller::local()) }
    }

    pub fn engine(&self) -> &Arc<Engine> {
        &self.engine
    }

    /// Whether a call of this tool, or with `None` of any, may ask the user by elicitation.
    pub fn may_ask(&self, tool: Option<&str>) -> bool {
        self.confirm != ConfirmMode::Token
            && self.engine.enabled_tools().any(|it| tool.is_none_or(|name| it.name == name) && it.may_ask())
    }

    /// Who sent the request, what cancels it, and the trace that it belongs to.
    fn origin<'a>(&'a self, context: &'a RequestContext<RoleServer>) -> (&'a Caller, &'a CancellationToken, Span) {
        let parts = context.extensions.get::<Parts>();
        let parent = Span::of_client(Some(&context.meta), parts.map(|parts| &parts.headers));
        match parts.and_then(|parts| parts.extensions.get()) {
            Some(Admission { caller, cancel }) => (caller, cancel.as_ref().unwrap_or(&context.ct), parent),
            None => (&self.local, &context.ct, parent),
        }
    }

    fn response(&self, outcome: Outcome, is_modern: bool) -> Result<CallToolResponse, ErrorData> {
        result::response(outcome, is_modern.then(|| self.implementation()))
    }

    fn implementation(&self) -> Implementation {
        let plan = self.engine.plan();
        Implementation::new(&plan.name, &plan.version)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        config.server_info = self.implementation();
        config.instructions.clone_from(&self.engine.plan().instructions);
        config
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if request.is_some_and(|request| request.cursor.is_some()) {
            return Err(ErrorData::invalid_params("The tool list has one page, so no cursor is valid.", None));
        }
        Ok(ListToolsResult::with_all_items(self.engine.list(self.origin(&context).0)))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let CallToolRequestParams { name, arguments, input_responses, request_state, .. } = request;
        let ask = |question| consent::ask(context.peer.clone(), question);
        let consent = consent::route(self.confirm, &context, request_state.as_deref(), input_responses.as_ref(), &ask);
        let reporter = progress::Reporter::new(&context);
        let (caller, cancel, parent) = self.origin(&context);
        let call = self.engine.call(Invocation {
            tool: &name,
            arguments: arguments.unwrap_or_default(),
            caller,
            consent,
            cancel,
            progress: reporter.as_ref().map(progress::Reporter::sender),
            trace: None,
        });
        // Boxed once here, or each layer of the SDK above would move the whole future.
        let call = parent.around(Box::pin(call));
        let outcome = match &reporter {
            Some(reporter) => reporter.during(call).await,
            None => call.await,
        };
        self.response(outcome, is_modern(&context))
    }
}

fn is_modern(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| is_modern_version(version.as_str()))
}

pub(crate) fn is_modern_version(version: &str) -> bool {
    // Versions are dates, so they sort as text.
    version >= ProtocolVersion::V_2026_07_28.as_str()
}
