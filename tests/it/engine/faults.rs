//! A thousand calls of three writes each, against an upstream that fails in every way, retried as an agent would.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;

use super::*;

const SEED: u64 = 7;
const AGENTS: usize = 20;
const CALLS_EACH: usize = 50;
const TRIES: usize = 4;

/// The order uses up the stock, so a retry that read it afresh would stop at `check`.
const INTENTS: &str = r#"access = "write"
args.id = {}
result = "{ $before, $between }"
[tools.t.steps.before]
call = "getThing"
with = { id = "{{ $id }}" }
[tools.t.steps.check]
require = "$before > 0"
otherwise = "Sold out."
[tools.t.steps.order]
call = "order"
with = { id = "{{ $id }}" }
[tools.t.steps.between]
call = "getThing"
with = { id = "{{ $id }}" }
[tools.t.steps.parcels]
for_each = "[1, 2]"
call = "ship"
with = { id = "{{ $id }}.{{ $item }}" }
[api]
timeout = "1s"
"#;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Arrival {
    Applied,
    Refused,
    /// Failed with a 5xx before it took effect, which the server cannot know.
    Lost,
}

/// What became of each request, by its line.
#[derive(Default)]
struct Record(Mutex<HashMap<String, Vec<Arrival>>>);

impl Record {
    fn answer(&self, request: &Request) -> Reply {
        let mut record = self.0.lock().unwrap();
        let is_ordered = record
            .get(&request.line().replace("GET /things", "POST /orders"))
            .is_some_and(|all| all.contains(&Arrival::Applied));
        let success = Reply::json(if request.method == "GET" {
            json!(u8::from(!is_ordered))
        } else {
            json!({ "id": request.path() })
        });
        let arrivals = record.entry(request.line()).or_default();
        // Seeded by the request, so the faults do not depend on how the agents interleave.
        let mut hasher = DefaultHasher::new();
        (SEED, request.line(), arrivals.len()).hash(&mut hasher);
        let (arrival, reply) = match hasher.finish() % 100 {
            0..3 => (Arrival::Applied, Reply::dropped()),
            3..6 => (Arrival::Applied, success.cut_at(0)),
            6..8 => (Arrival::Applied, Reply::empty(500)),
            8 => (Arrival::Applied, Reply::hang()),
            9..14 => (Arrival::Applied, success.after(Duration::from_millis(30))),
            14..16 => (Arrival::Lost, Reply::empty(503)),
            16..26 => (Arrival::Refused, Reply::empty(409)),
            _ => (Arrival::Applied, success),
        };
        arrivals.push(arrival);
        reply
    }

    fn was_applied(&self, line: &str) -> bool {
        self.0.lock().unwrap().get(line).is_some_and(|arrivals| arrivals.contains(&Arrival::Applied))
    }

    /// Gives whether the agent was told that the call succeeded.
    fn judge(&self, id: &str, answer: &Answer) -> bool {
        let text = &answer.text;
        let succeeded = !answer.is_error || text.contains("already succeeded");
        assert!(!text.contains("Sold out"), "{id}: {text}");
        assert!(!succeeded || text.contains("before: 1\nbetween: 0"), "{id}: {text}");
        for (line, label) in [
            (format!("POST /orders/{id}"), "order"),
            (format!("POST /shipments/{id}.1"), "ship (item 1)"),
            (format!("POST /shipments/{id}.2"), "ship (item 2)"),
        ] {
            let said_done = succeeded || text.contains(&format!("- {label}: HTTP"));
            let said_unknown = text.contains(&format!("The outcome of {label} is unknown"));
            assert!(said_unknown || said_done == self.was_applied(&line), "{line}: {text}");
        }
        succeeded
    }
}

#[test]
fn no_write_repeats_and_no_answer_lies() {
    let record = Arc::new(Record::default());
    let upstream = Upstream::start({
        let record = record.clone();
        move |request| record.answer(request)
    });
    let project = shop(&upstream, INTENTS);
    let agent = |agent: usize| {
        let mut client = project.serve(&["--allow-writes", "--rate", "off"]);
        let mut successes = 0;
        for call in 0..CALLS_EACH {
            let id = format!("{agent}-{call}");
            let arguments =
                if call % 2 == 0 { json!({ "id": id }) } else { json!({ "id": id, "idempotency_key": id }) };
            // An agent that missed a success retries that too.
            let told: Vec<_> = (0..TRIES).map(|_| record.judge(&id, &client.call("t", arguments.clone()))).collect();
            assert!(told.is_sorted(), "{id} succeeded and then failed");
            successes += usize::from(told[TRIES - 1]);
        }
        successes
    };
    let successes: usize = std::thread::scope(|scope| {
        let agents: Vec<_> = (0..AGENTS).map(|number| scope.spawn(move || agent(number))).collect();
        agents.into_iter().map(|agent| agent.join().unwrap()).sum()
    });

    let record = record.0.lock().unwrap();
    let writes: Vec<_> = record.iter().filter(|(line, _)| line.starts_with("POST")).collect();
    for (line, arrivals) in &writes {
        let earlier = &arrivals[..arrivals.len() - 1];
        assert!(earlier.iter().all(|arrival| *arrival == Arrival::Refused), "{line} arrived as {arrivals:?}");
    }
    let resumed = writes.iter().filter(|(_, arrivals)| arrivals.len() > 1).count();
    println!(
        "{successes} of {} calls succeeded; {} writes, {resumed} of them sent again after a refusal",
        AGENTS * CALLS_EACH,
        writes.len()
    );
    assert!(successes > 100 && successes < 900 && resumed > 50, "the faults must leave every path in use");
}
