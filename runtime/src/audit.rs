//! One JSON line per call.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::answer::shorten;

/// An uploaded file does not belong in a log.
const LONGEST_STRING: usize = 1000;

pub(crate) enum AuditLog {
    Stderr,
    File(File),
    /// For tests of the intents, which call nothing real.
    Off,
}

#[derive(Serialize)]
pub(crate) struct Entry<'a> {
    #[serde(serialize_with = "as_text")]
    pub time: jiff::Timestamp,
    pub call_id: &'a str,
    pub caller: &'a str,
    pub tool: &'a str,
    /// Already masked.
    pub arguments: Value,
    pub outcome: &'static str,
    pub statuses: &'a [u16],
    #[serde(rename = "duration_ms", serialize_with = "as_milliseconds")]
    pub duration: Duration,
    pub result_bytes: usize,
}

impl AuditLog {
    pub fn open(path: Option<&Path>) -> Result<Self, String> {
        let Some(path) = path else { return Ok(Self::Stderr) };
        let file = crate::private::append_to(path);
        file.map(Self::File).map_err(|error| format!("the audit log {} cannot be opened: {error}", path.display()))
    }

    pub fn record(&self, mut entry: Entry, scrub: impl Fn(&str) -> String) {
        if matches!(self, Self::Off) {
            return;
        }
        clean(&mut entry.arguments, &scrub);
        let mut line = serde_json::to_vec(&entry).expect("an entry holds only JSON");
        line.push(b'\n');
        // One write per line keeps the lines of several processes apart. A line that the file refuses is not lost.
        let in_file = matches!(self, Self::File(file) if (&*file).write_all(&line).is_ok());
        if !in_file {
            let _ = io::stderr().write_all(&line);
        }
    }
}

/// Scrubs before it shortens, so that half a secret is never left.
fn clean(value: &mut Value, scrub: &impl Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = shorten(&scrub(text), LONGEST_STRING).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| clean(item, scrub)),
        Value::Object(fields) => {
            if fields.keys().any(|key| scrub(key) != *key) {
                *fields = std::mem::take(fields).into_iter().map(|(key, field)| (scrub(&key), field)).collect();
            }
            fields.values_mut().for_each(|field| clean(field, scrub));
        }
        _ => {}
    }
}

fn as_text<S: Serializer>(time: &jiff::Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{time:.3}"))
}

fn as_milliseconds<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(duration.as_micros() as f64 / 1000.0)
}
