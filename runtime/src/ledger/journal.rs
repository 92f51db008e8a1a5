//! One guarded call's log: which of its writes were sent, and what became of each.
//!
//! Every append states the length that it expects, so of two runs that read the same log only one goes on.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Hold, Store, decode, digest, encode, random_id};

/// How long an identical call with no key is taken as a retry.
const GUARD: Duration = Duration::from_secs(10 * 60);
const KEY_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// A write's step, and its element in `for_each`.
pub(crate) type Place = (String, usize);

/// The stored format: a change here needs a new ledger version and a migration.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    Claimed { call: String, credentials: String, run: String },
    Sending { place: Place, now_micros: i64, steps: BTreeMap<String, StepValue> },
    Done { place: Place, reply: StoredReply },
    Refused { place: Place },
    Finished { answer: StoredAnswer },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StepValue {
    pub json: String,
    pub notes: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredReply {
    pub status: u16,
    pub headers_json: String,
    pub body_json: String,
    /// Why the body could not be read.
    pub unreadable: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredAnswer {
    pub text: String,
    pub structured_json: String,
    /// Each one's media type, and its bytes in base64.
    pub attachments: Vec<(String, String)>,
}

/// What earlier runs of the call did.
#[derive(Default)]
pub(crate) struct History {
    /// The digest of its tool and arguments.
    pub call: String,
    /// The mark of the server's credentials at the time.
    pub credentials: String,
    /// The writes that were or may have been done, in order.
    pub writes: Vec<PastWrite>,
    pub steps: BTreeMap<String, StepValue>,
    pub answer: Option<StoredAnswer>,
    pub running: bool,
    last_run: String,
}

pub(crate) struct PastWrite {
    pub place: Place,
    pub now_micros: i64,
    /// `None` when the outcome is unknown.
    pub reply: Option<StoredReply>,
    /// The run that first sent it.
    run: String,
}

impl History {
    fn read(records: &[String]) -> Result<Self, String> {
        let mut history = Self::default();
        for record in records {
            history.apply(decode(record)?);
        }
        Ok(history)
    }

    fn apply(&mut self, record: Record) {
        let is_fresh = self.writes.is_empty();
        // Writes are sent one at a time, so a record is always about the last.
        let open = self.writes.last_mut().filter(|write| write.reply.is_none());
        match record {
            Record::Claimed { call, credentials, run } if is_fresh => {
                *self = Self { call, credentials, last_run: run, ..Self::default() };
            }
            Record::Claimed { run, .. } => self.last_run = run,
            Record::Sending { place, now_micros, steps } => {
                self.steps.extend(steps);
                if open.is_none_or(|write| write.place != place) {
                    self.writes.push(PastWrite { place, now_micros, reply: None, run: self.last_run.clone() });
                }
            }
            Record::Done { place, reply } => {
                if let Some(write) = open.filter(|write| write.place == place) {
                    write.reply = Some(reply);
                }
            }
            Record::Refused { place } => {
                self.writes.pop_if(|write| write.reply.is_none() && write.place == place);
            }
            Record::Finished { answer } => self.answer = Some(answer),
        }
    }

    /// A call that wrote nothing, and is not about to, leaves nothing to guard.
    pub fn is_blank(&self) -> bool {
        self.writes.is_empty() && !self.running
    }

    pub fn write(&self, place: &Place) -> Option<&PastWrite> {
        self.writes.iter().rfind(|write| write.place == *place)
    }
}

pub(crate) enum Interruption {
    /// Another run appended first.
    Raced,
    Store(String),
}

/// One run's hold on the log.
pub(crate) struct Journal {
    store: Arc<dyn Store>,
    key: String,
    length: usize,
    lifetime: Duration,
    call: String,
    run: String,
    /// For a call with a key: the log through which the same call with no key finds this one.
    signpost: Option<String>,
    hold: Option<Hold>,
}

impl Journal {
    /// `owner` identifies the server, its upstreams and the caller; `call`, the tool and the arguments.
    pub async fn open(
        store: &Arc<dyn Store>,
        owner: &str,
        call: &str,
        idempotency_key: Option<&str>,
    ) -> Result<(Self, History), String> {
        // One log for each period, or a call that is repeated on purpose every few minutes would grow its log for ever.
        let period = jiff::Timestamp::now().as_second() / GUARD.as_secs() as i64;
        let signpost = |period: i64| digest(["signpost", owner, call, &period.to_string()]);
        if let Some(key) = idempotency_key {
            let (journal, history) = Self::at(store, digest(["key", owner, key]), call, KEY_LIFETIME).await?;
            return Ok((Self { signpost: Some(signpost(period)), ..journal }, history));
        }
        let unkeyed = Self::at(store, digest(["call", owner, call]), call, GUARD).await?;
        if !unkeyed.1.is_blank() {
            return Ok(unkeyed);
        }
        // Another replica's clock may be ahead.
        for period in [period + 1, period, period - 1] {
            for key in store.load(&signpost(period)).await?.into_iter().rev() {
                let keyed = Self::at(store, key, call, KEY_LIFETIME).await?;
                if !keyed.1.is_blank() && keyed.1.call == call {
                    return Ok(keyed);
                }
            }
        }
        Ok(unkeyed)
    }

    async fn at(
        store: &Arc<dyn Store>,
        key: String,
        call: &str,
        lifetime: Duration,
    ) -> Result<(Self, History), String> {
        let mut records = store.load(&key).await?;
        let history = loop {
            let mut history = History::read(&records)?;
            if records.is_empty() || history.answer.is_some() {
                break history;
            }
            history.running = store.is_held(&history.last_run).await?;
            // A run that ended since the log was read has added to it, and must not be taken for a crash.
            let again = store.load(&key).await?;
            if history.running || again.len() == records.len() {
                break history;
            }
            records = again;
        };
        let (store, length, call) = (store.clone(), records.len(), call.to_owned());
        Ok((Self { store, key, length, lifetime, call, run: random_id(), signpost: None, hold: None }, history))
    }

    /// The value of an upstream's idempotency header: the same for a resend, and new after a refusal, which the
    /// upstream may have stored under the old one. It is shaped as a UUID, since some APIs demand one.
    pub fn upstream_key(&self, history: &History, place: &Place) -> String {
        let run = history.write(place).map_or(&self.run, |write| &write.run);
        let hash = <sha2::Sha256 as sha2::Digest>::digest(digest([run, &place.0, &place.1.to_string()]));
        let bytes = hash[..16].try_into().expect("SHA-256 gives 32 bytes");
        uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
    }

    /// Must succeed before the write leaves. The first one claims the log.
    pub async fn sending(
        &mut self,
        place: Place,
        now_micros: i64,
        steps: BTreeMap<String, StepValue>,
        credentials: String,
    ) -> Result<(), Interruption> {
        let mut records = Vec::new();
        if self.hold.is_none() {
            self.hold = Some(self.store.hold(&self.run).await.map_err(Interruption::Store)?);
            self.leave_signpost().await.map_err(Interruption::Store)?;
            records.push(Record::Claimed { call: self.call.clone(), credentials, run: self.run.clone() });
        }
        records.push(Record::Sending { place, now_micros, steps });
        self.append(&records).await
    }

    async fn leave_signpost(&self) -> Result<(), String> {
        let Some(signpost) = &self.signpost else { return Ok(()) };
        // Losing this race is harmless: the winner's signpost guards the same call.
        let length = self.store.load(signpost).await?.len();
        self.store.append(signpost, length, vec![self.key.clone()], GUARD).await.map(drop)
    }

    pub async fn done(&mut self, place: Place, reply: StoredReply) -> Result<(), Interruption> {
        self.append(&[Record::Done { place, reply }]).await
    }

    pub async fn refused(&mut self, place: Place) -> Result<(), Interruption> {
        self.append(&[Record::Refused { place }]).await
    }

    pub async fn finished(&mut self, answer: StoredAnswer) -> Result<(), Interruption> {
        self.append(&[Record::Finished { answer }]).await
    }

    async fn append(&mut self, records: &[Record]) -> Result<(), Interruption> {
        let encoded = records.iter().map(encode).collect();
        if !self.store.append(&self.key, self.length, encoded, self.lifetime).await.map_err(Interruption::Store)? {
            return Err(Interruption::Raced);
        }
        self.length += records.len();
        Ok(())
    }
}
