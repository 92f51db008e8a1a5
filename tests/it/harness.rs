//! The harness judges every other test, so its own record and isolation are checked here.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::support::*;

#[test]
fn the_upstream_records_a_request_raw_and_can_cut_its_reply() {
    let upstream = Upstream::in_turn([Reply::text("abcdef").status(201).cut_at(2)]);
    let mut connection = TcpStream::connect(upstream.url().trim_start_matches("http://")).unwrap();
    connection.write_all(b"POST /a%2Fb?q=x%20y HTTP/1.1\r\nX-Key: k\r\nContent-Length: 2\r\n\r\n{}").unwrap();
    let mut reply = String::new();
    connection.read_to_string(&mut reply).unwrap();

    assert!(reply.starts_with("HTTP/1.1 201") && reply.ends_with("content-length: 6\r\n\r\nab"), "{reply}");
    let request = upstream.only_request();
    assert_eq!(request.line(), "POST /a%2Fb?q=x%20y");
    assert_eq!(request.query("q").as_deref(), Some("x y"));
    assert_eq!((request.header("x-key"), request.text().as_str()), (Some("k"), "{}"));
}

#[test]
fn a_projects_commands_have_their_own_home_and_variables() {
    let project = project("", "").env("GIVEN", "yes");
    let output = run(project.program("sh").args(["-c", "echo $HOME $GIVEN $CARGO"])).exits(0);
    assert_eq!(output.stdout, format!("{} yes\n", project.path("home").display()));
}
