//! The engine as an MCP server, for both protocol eras.

mod consent;
mod progress;
mod result;
pub mod stdio;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams, ProtocolVersion,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

pub use consent::ConfirmMode;
pub(crate) use result::tool_result;

use crate::engine::{Caller, Engine, Invocation};

#[derive(Clone)]
pub struct Server {
    engine: Arc<Engine>,
    confirm: ConfirmMode,
    local: Arc<Caller>,
}

impl Server {
    pub fn new(engine: Arc<Engine>, confirm: ConfirmMode) -> Self {
        Self { engine, confirm, local: Arc::new(Caller::local()) }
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
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if request.is_some_and(|request| request.cursor.is_some()) {
            return Err(ErrorData::invalid_params("The tool list has one page, so no cursor is valid.", None));
        }
        Ok(ListToolsResult::with_all_items(self.engine.list(&self.local)))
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
        let call = self.engine.call(Invocation {
            tool: &name,
            arguments: arguments.unwrap_or_default(),
            caller: &self.local,
            consent,
            cancel: &context.ct,
            progress: reporter.as_ref().map(progress::Reporter::sender),
            trace: None,
        });
        // Boxed once here, or each layer of the SDK above would move the whole future.
        let call = Box::pin(call);
        let outcome = match &reporter {
            Some(reporter) => reporter.during(call).await,
            None => call.await,
        };
        result::response(outcome, is_modern(&context).then(|| self.implementation()))
    }
}

fn is_modern(context: &RequestContext<RoleServer>) -> bool {
    // Versions are dates, so they sort as text.
    context.protocol_version().is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
}
