//! Child processes whose output is collected as it comes, and which never outlive their owner.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use serde_json::Value;

use super::wait_for;

/// Runs a command to its end, with an empty stdin.
#[track_caller]
pub fn run(command: &mut Command) -> Output {
    let mut process = Process::spawn(command.stdin(Stdio::null()));
    let mut stdout = Transcript::of(process.child.stdout.take().expect("a piped stdout"));
    let code = process.wait().code();
    stdout.finish();
    Output { code, stdout: stdout.text(), stderr: process.stderr.text() }
}

#[derive(Debug)]
pub struct Output {
    /// `None` when a signal ended the process.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Output {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in the stdout of {self:#?}"))
    }
}

pub(super) struct Process {
    pub child: Child,
    pub stderr: Transcript,
}

impl Process {
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Process {
        let spawned = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program()));
        let stderr = Transcript::of(child.stderr.take().expect("a piped stderr"));
        Process { child, stderr }
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        let status = wait_for("the process to exit", || self.child.try_wait().expect("the process's status"));
        self.stderr.finish();
        status
    }

    #[track_caller]
    pub fn audit(&self, count: usize) -> Vec<Value> {
        wait_for(&format!("{count} audit lines"), || {
            let stderr = self.stderr.text();
            let lines = stderr.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            Some(lines.filter(|line| line.get("tool").is_some()).collect::<Vec<_>>()).filter(|all| all.len() >= count)
        })
    }

    #[track_caller]
    pub fn signal(&self, name: &str) {
        run(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &self.child.id().to_string()])).exits(0);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The whole lines that a stream has given so far.
pub(super) struct Transcript {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: Option<JoinHandle<()>>,
}

impl Transcript {
    fn of(stream: impl Read + Send + 'static) -> Transcript {
        let bytes = Arc::<Mutex<Vec<u8>>>::default();
        let sink = bytes.clone();
        let reader = thread::spawn(move || {
            let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
            while stream.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
                sink.lock().unwrap().append(&mut line);
            }
        });
        Transcript { bytes, reader: Some(reader) }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }

    fn finish(&mut self) {
        if let Some(reader) = self.reader.take() {
            wait_for("the process's output to end", || reader.is_finished().then_some(()));
        }
    }
}
