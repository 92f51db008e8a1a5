//! Messages as lines on a child's pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout};

use anyhow::{Context, Result, ensure};

use super::{Link, Message};

pub struct Pipes {
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
}

impl Pipes {
    pub fn of(server: &mut Child) -> Result<Self> {
        let stdout = BufReader::with_capacity(1 << 18, server.stdout.take().context("no stdout")?);
        Ok(Self { stdin: server.stdin.take().context("no stdin")?, stdout })
    }
}

impl Link for Pipes {
    fn notify(&mut self, message: Message) -> Result<()> {
        Ok(self.stdin.write_all((message.json + "\n").as_bytes())?)
    }

    fn exchange(
        &mut self,
        in_flight: usize,
        next: &mut dyn FnMut() -> Option<Message>,
        check: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let (mut pending, mut line) = (0, Vec::new());
        loop {
            while pending < in_flight
                && let Some(message) = next()
            {
                self.notify(message)?;
                pending += 1;
            }
            if pending == 0 {
                return Ok(());
            }
            line.clear();
            ensure!(self.stdout.read_until(b'\n', &mut line)? > 0, "the server ended");
            check(&line)?;
            pending -= 1;
        }
    }
}
