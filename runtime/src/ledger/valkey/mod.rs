//! The [`Store`] and the [`Meter`] in Valkey or Redis, which replicas share.

mod link;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use redis::cmd;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::link::Link;
use super::{Hold, Meter, Store, digest, random_id};

/// The number is the format's version.
const PREFIX: &str = "mcpgen:1";
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A run that misses this many beats counts as crashed. If it is alive after all, its next append loses.
const HEARTBEATS_MISSED: u32 = 5;

/// Each record starts with its append's id, so an append that is sent again finds itself, and no other's twin.
const APPEND: &str = "
    local length = tonumber(ARGV[1])
    if redis.call('LLEN', KEYS[1]) ~= length then
        return redis.call('LINDEX', KEYS[1], length) == ARGV[3] and 1 or 0
    end
    redis.call('RPUSH', KEYS[1], unpack(ARGV, 3))
    redis.call('PEXPIRE', KEYS[1], ARGV[2])
    return 1";

/// The generic cell rate algorithm, as in `governor`, on the store's clock. Times are in microseconds.
const TAKE: &str = "
    local time, interval = redis.call('TIME'), tonumber(ARGV[1])
    local now = time[1] * 1e6 + time[2]
    local due = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now) + interval
    local wait = due - now - interval * ARGV[2]
    if wait > 0 then return wait end
    redis.call('SET', KEYS[1], string.format('%.0f', due), 'PX', math.floor((due - now) / 1000) + 1)
    return 0";

/// Without these, a restart or a full memory forgets writes, and a retry could repeat one.
const DURABLE: [(&str, &str); 3] =
    [("appendonly", "yes"), ("appendfsync", "always"), ("maxmemory-policy", "noeviction")];

pub(super) struct Valkey {
    link: Arc<Link>,
    /// Keeps its limits apart from those of other servers in the same store.
    server: String,
    heartbeats: TaskTracker,
}

impl Valkey {
    pub fn new(url: &str, server: &str) -> Result<Self, String> {
        Ok(Self { link: Arc::new(Link::new(url)?), server: server.into(), heartbeats: TaskTracker::new() })
    }
}

impl Store for Valkey {
    fn load<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Vec<String>, String>> {
        async move {
            let stored: Vec<String> = self.link.query(cmd("LRANGE").arg(name("log", key)).arg(0).arg(-1)).await?;
            Ok(stored.iter().map(|stored| stored.split_once(' ').unwrap_or_default().1.to_owned()).collect())
        }
        .boxed()
    }

    fn append<'a>(
        &'a self,
        key: &'a str,
        length: usize,
        records: Vec<String>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<bool, String>> {
        let id = random_id();
        let records: Vec<_> = records.iter().map(|record| format!("{id} {record}")).collect();
        let mut append = cmd("EVAL");
        append.arg(APPEND).arg(1).arg(name("log", key)).arg(length).arg(lifetime.as_millis() as u64).arg(records);
        async move { self.link.query(&append).await }.boxed()
    }

    fn hold<'a>(&'a self, run: &'a str) -> BoxFuture<'a, Result<Hold, String>> {
        let (link, key, released) = (self.link.clone(), name("run", run), CancellationToken::new());
        let mut beat = cmd("SET");
        beat.arg(&key).arg(1).arg("PX").arg((HEARTBEAT * HEARTBEATS_MISSED).as_millis() as u64);
        async move {
            link.query::<()>(&beat).await?;
            let hold = released.clone().drop_guard();
            self.heartbeats.spawn(async move {
                while released.run_until_cancelled(tokio::time::sleep(HEARTBEAT)).await.is_some() {
                    let _ = link.query::<()>(&beat).await;
                }
                // If this fails, the key expires.
                let _ = link.query::<()>(cmd("DEL").arg(key)).await;
            });
            Ok(Box::new(hold) as Hold)
        }
        .boxed()
    }

    fn is_held<'a>(&'a self, run: &'a str) -> BoxFuture<'a, Result<bool, String>> {
        async move { self.link.query(cmd("EXISTS").arg(name("run", run))).await }.boxed()
    }

    fn meter(self: Arc<Self>) -> Option<Arc<dyn Meter>> {
        Some(self)
    }

    fn warning(&self) -> BoxFuture<'_, Option<String>> {
        async {
            let mut wrong = Vec::new();
            for (setting, wanted) in DURABLE {
                // Hosted services refuse this command, and there is then nothing to say.
                let found: (String, String) = self.link.query(cmd("CONFIG").arg("GET").arg(setting)).await.ok()?;
                wrong.extend((found.1 != wanted).then(|| format!("`{setting} {wanted}`")));
            }
            let advice = wrong.join(", ");
            (!wrong.is_empty()).then(|| format!("the --store can forget writes, and a retry repeat them; set {advice}"))
        }
        .boxed()
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        self.heartbeats.close();
        self.heartbeats.wait().boxed()
    }
}

impl Meter for Valkey {
    fn take(&self, limit: [&str; 3], quota: governor::Quota) -> BoxFuture<'_, Option<Result<(), Duration>>> {
        let key = &digest([self.server.as_str()].into_iter().chain(limit));
        let interval = (quota.replenish_interval().as_micros() as u64).max(1);
        let mut take = cmd("EVAL");
        take.arg(TAKE).arg(1).arg(name("rate", key)).arg(interval).arg(quota.burst_size().get());
        async move {
            let wait = self.link.query(&take).await.ok()?;
            Some(if wait == 0 { Ok(()) } else { Err(Duration::from_micros(wait)) })
        }
        .boxed()
    }
}

fn name(kind: &str, key: &str) -> String {
    format!("{PREFIX}:{kind}:{key}")
}
