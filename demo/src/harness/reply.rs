//! What a scripted upstream does about one request: answer well, late, in part or never.

use std::io::{self, Write};
use std::net::TcpStream;
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delay: Duration,
    delivery: Delivery,
}

#[derive(Clone, Copy, Debug)]
enum Delivery {
    Whole,
    CutAt(usize),
    Endless,
    Raw,
    Never,
}

impl Reply {
    /// A reply with no body.
    pub fn empty(status: u16) -> Reply {
        Reply { status, headers: Vec::new(), body: Vec::new(), delay: Duration::ZERO, delivery: Delivery::Whole }
    }

    /// A 200, like `text` and `bytes`, until `status` says otherwise.
    pub fn json(body: Value) -> Reply {
        Reply::bytes("application/json", body.to_string())
    }

    pub fn text(body: &str) -> Reply {
        Reply::bytes("text/plain; charset=utf-8", body)
    }

    pub fn bytes(media_type: &str, body: impl Into<Vec<u8>>) -> Reply {
        Reply { body: body.into(), ..Reply::empty(200) }.header("content-type", media_type)
    }

    /// Writes these bytes in place of an HTTP reply, then closes the connection.
    pub fn raw(bytes: impl Into<Vec<u8>>) -> Reply {
        Reply { body: bytes.into(), delivery: Delivery::Raw, ..Reply::empty(200) }
    }

    /// Closes the connection after the request has arrived, without a byte.
    pub fn dropped() -> Reply {
        Reply::raw([])
    }

    /// Sends nothing until the other side gives up.
    pub fn hang() -> Reply {
        Reply { delivery: Delivery::Never, ..Reply::empty(200) }
    }

    /// A 200 whose JSON body never ends.
    pub fn endless() -> Reply {
        Reply { delivery: Delivery::Endless, ..Reply::bytes("application/json", "[") }
    }

    pub fn status(self, status: u16) -> Reply {
        Reply { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Reply {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn after(self, delay: Duration) -> Reply {
        Reply { delay, ..self }
    }

    /// Announces the whole body, sends only `length` bytes of it and closes the connection.
    pub fn cut_at(self, length: usize) -> Reply {
        Reply { delivery: Delivery::CutAt(length.min(self.body.len())), ..self }
    }

    /// Tells whether the connection can take another request.
    pub(super) fn send(&self, mut connection: &TcpStream, head_only: bool) -> io::Result<bool> {
        sleep(self.delay);
        let length = Some(self.body.len());
        match self.delivery {
            Delivery::Whole if head_only => connection.write_all(&self.message(length, &[]))?,
            Delivery::Whole => connection.write_all(&self.message(length, &self.body))?,
            Delivery::CutAt(cut) => connection.write_all(&self.message(length, &self.body[..cut]))?,
            Delivery::Raw => connection.write_all(&self.body)?,
            Delivery::Never => drop(io::copy(&mut connection, &mut io::sink())?),
            Delivery::Endless => {
                connection.write_all(&self.message(None, &self.body))?;
                let items = "0,".repeat(32 * 1024);
                loop {
                    connection.write_all(items.as_bytes())?;
                }
            }
        }
        Ok(matches!(self.delivery, Delivery::Whole))
    }

    fn message(&self, length: Option<usize>, body: &[u8]) -> Vec<u8> {
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let framing = length.map_or("connection: close".to_owned(), |length| format!("content-length: {length}"));
        [format!("HTTP/1.1 {} Scripted\r\n{headers}{framing}\r\n\r\n", self.status).as_bytes(), body].concat()
    }
}
