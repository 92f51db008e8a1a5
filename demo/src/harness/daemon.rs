//! A real service, as a child process on a loopback port.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use super::wait_for;

/// Kills the process when dropped.
pub struct Daemon(Child);

impl Daemon {
    /// Returns once it listens on `port`.
    #[track_caller]
    pub fn start(mut command: Command, port: u16) -> Daemon {
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let program = command.get_program();
        let mut daemon = Daemon(child.unwrap_or_else(|error| panic!("cannot start {program:?}: {error}")));
        wait_for(&format!("{program:?} to listen"), || {
            assert_eq!(daemon.0.try_wait().expect("the process's status"), None, "{program:?} has ended");
            TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok()
        });
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr()).expect("a free port").port()
}
