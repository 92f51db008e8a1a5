//! The engine as an MCP server, for both protocol eras.

pub(crate) mod cancel;
mod consent;
pub(crate) mod direct;
mod progress;
pub(crate) mod provided;
mod result;
pub mod stdio;

use std::sync::Arc;

use http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CompleteRequestParams, CompleteResult, GetPromptRequestParams,
    GetPromptResponse, Implementation, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio_util::sync::CancellationToken;

pub use consent::ConfirmMode;
pub(crate) use result::tool_result;

use crate::engine::{Asking, Caller, Engine, Invocation, Outcome};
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

    fn asking<'a>(&'a self, context: &'a RequestContext<RoleServer>) -> (Asking<'a>, Span) {
        let (caller, cancel, parent) = self.origin(context);
        (Asking { caller, cancel, trace: None }, parent)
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
        let (resources, prompts) = (self.engine.has_resources(), self.engine.has_prompts());
        config.capabilities.resources = resources.then(Default::default);
        config.capabilities.prompts = prompts.then(Default::default);
        config.capabilities.completions = (resources || prompts).then(Default::default);
        config.server_info = self.implementation();
        config.instructions.clone_from(&self.engine.plan().instructions);
        config
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        first_page(request)?;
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

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        first_page(request)?;
        let (asking, parent) = self.asking(&context);
        let listed = parent.around(Box::pin(self.engine.list_resources(asking))).await;
        listed.map(ListResourcesResult::with_all_items).map_err(|failure| provided::error(failure, None))
    }

    async fn list_resource_templates(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        first_page(request)?;
        Ok(ListResourceTemplatesResult::with_all_items(self.engine.resource_templates(self.origin(&context).0)))
    }

    async fn read_resource(
        &self,
        ReadResourceRequestParams { uri, .. }: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let (asking, parent) = self.asking(&context);
        let contents = parent.around(Box::pin(self.engine.read_resource(&uri, asking))).await;
        let contents = contents.map_err(|failure| provided::error(failure, Some(&uri)))?;
        let mut result = ReadResourceResult::new(vec![provided::contents(uri, contents)]);
        result.meta = is_modern(&context).then(|| result::naming(self.implementation()));
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        first_page(request)?;
        Ok(ListPromptsResult::with_all_items(self.engine.list_prompts(self.origin(&context).0)))
    }

    async fn get_prompt(
        &self,
        GetPromptRequestParams { name, arguments, .. }: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let (asking, parent) = self.asking(&context);
        let prompted = parent.around(Box::pin(self.engine.get_prompt(&name, arguments.unwrap_or_default(), asking)));
        let mut result = provided::prompt(prompted.await.map_err(|failure| provided::error(failure, None))?);
        result.meta = is_modern(&context).then(|| result::naming(self.implementation()));
        Ok(result.into())
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CompleteResult, ErrorData> {
        provided::completion(&self.engine, self.origin(&context).0, request)
    }
}

fn first_page(request: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match request.and_then(|request| request.cursor) {
        Some(_) => Err(ErrorData::invalid_params("This list has one page, so no cursor is valid.", None)),
        None => Ok(()),
    }
}

fn is_modern(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| is_modern_version(version.as_str()))
}

pub(crate) fn is_modern_version(version: &str) -> bool {
    // Versions are dates, so they sort as text.
    version >= ProtocolVersion::V_2026_07_28.as_str()
}
