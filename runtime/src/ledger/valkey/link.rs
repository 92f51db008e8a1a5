//! The one connection to the store. While the store is down, commands fail at once and a task keeps trying.

use std::sync::Arc;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, Cmd, FromRedisValue, RedisError};
use tokio::sync::Mutex;

use crate::upstream::{MASK, install_tls_provider};

/// For connecting, and for each command with its wait for the disk.
const TIMEOUT: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(100);

pub(super) struct Link {
    client: Client,
    state: Mutex<State>,
}

enum State {
    Unconnected,
    Up(Arc<MultiplexedConnection>),
    /// With the prose for whoever needs the store.
    Down(String),
}

impl Link {
    /// Neither the URL nor the library's opinion of it is quoted: it may hold a password.
    pub fn new(url: &str) -> Result<Self, String> {
        let usage = "--store takes the path of a SQLite file, or a URL such as redis://:PASSWORD@HOST:6379/0 (rediss:// \
                     for TLS) with the password percent-encoded";
        Ok(Self { client: Client::open(url).map_err(|_| usage)?, state: Mutex::new(State::Unconnected) })
    }

    /// The command must be safe to send twice, as it is when the store has closed an idle connection.
    pub async fn query<T: FromRedisValue>(self: &Arc<Self>, command: &Cmd) -> Result<T, String> {
        let mut may_resend = true;
        loop {
            let connection = self.connection().await?;
            let error = match command.query_async(&mut (*connection).clone()).await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            // After a failover the old primary refuses writes, and only a new connection finds the new one.
            if !error.is_io_error() && !error.is_unrecoverable_error() && error.code() != Some("READONLY") {
                return Err(self.prose(&error));
            }
            may_resend &= !error.is_timeout();
            let mut state = self.state.lock().await;
            if matches!(&*state, State::Up(current) if Arc::ptr_eq(current, &connection)) {
                *state = if may_resend { State::Unconnected } else { self.go_down(&error) };
            }
            if !std::mem::take(&mut may_resend) {
                return Err(self.prose(&error));
            }
        }
    }

    async fn connection(self: &Arc<Self>) -> Result<Arc<MultiplexedConnection>, String> {
        let mut state = self.state.lock().await;
        loop {
            match &*state {
                State::Up(connection) => return Ok(connection.clone()),
                State::Down(prose) => return Err(prose.clone()),
                State::Unconnected => {
                    *state = self.connect().await.map_or_else(|error| self.go_down(&error), State::Up)
                }
            }
        }
    }

    async fn connect(&self) -> Result<Arc<MultiplexedConnection>, RedisError> {
        install_tls_provider();
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(Some(TIMEOUT)).set_response_timeout(Some(TIMEOUT));
        let mut connection = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        // A store that hangs, or is still loading its data, accepts connections too.
        redis::cmd("EXISTS").arg("mcpgen").exec_async(&mut connection).await?;
        Ok(Arc::new(connection))
    }

    fn go_down(self: &Arc<Self>, error: &RedisError) -> State {
        let link = self.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(RETRY).await;
                if let Ok(connection) = link.connect().await {
                    return *link.state.lock().await = State::Up(connection);
                }
            }
        });
        State::Down(self.prose(error))
    }

    fn prose(&self, error: &RedisError) -> String {
        let (info, cause) = (self.client.get_connection_info(), error.to_string());
        // A server that does not know a command quotes its arguments.
        let password = info.redis_settings().password().filter(|password| !password.is_empty());
        let cause = password.map(|password| cause.replace(password, MASK)).unwrap_or(cause);
        format!("the write ledger at {} cannot be used: {cause}", info.addr())
    }
}
