//! Progress notifications for a client that asked for them.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::service::RequestContext;
use tokio::sync::watch;

const LEAST_INTERVAL: Duration = Duration::from_millis(50);
/// Clients that reset their time-out on progress keep waiting through one slow request.
const HEARTBEAT: Duration = Duration::from_secs(2);

pub(super) struct Reporter<'a> {
    context: &'a RequestContext<RoleServer>,
    token: ProgressToken,
    latest: watch::Sender<String>,
}

impl<'a> Reporter<'a> {
    pub fn new(context: &'a RequestContext<RoleServer>) -> Option<Self> {
        Some(Self {
            context,
            token: context.meta.get_progress_token()?,
            latest: watch::Sender::new("waiting for the API".into()),
        })
    }

    pub fn sender(&self) -> &watch::Sender<String> {
        &self.latest
    }

    pub async fn during<T>(&self, call: impl Future<Output = T>) -> T {
        let mut latest = self.latest.subscribe();
        let report = async {
            let mut count = 0.0;
            loop {
                let _ = tokio::time::timeout(HEARTBEAT, latest.changed()).await;
                count += 1.0;
                let message = latest.borrow_and_update().clone();
                let notification = ProgressNotificationParam::new(self.token.clone(), count).with_message(message);
                let _ = self.context.peer.notify_progress(notification).await;
                tokio::time::sleep(LEAST_INTERVAL).await;
            }
        };
        tokio::select! {
            biased;
            value = call => value,
            never = report => never,
        }
    }
}
