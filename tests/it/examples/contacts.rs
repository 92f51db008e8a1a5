use mcpgen_demo::apis::Example;
use mcpgen_demo::apis::contacts::Contacts;
use mcpgen_demo::checkout::{self, PROFILE};
use serde_json::json;

use super::{Deployment, column};
use crate::http::{http_client, refused, remote};
use crate::support::*;

#[test]
fn contacts_come_from_every_page_and_a_search_ignores_case() {
    let contacts = Deployment::<Contacts>::start();
    let mut client = contacts.reader();
    let mut list = |arguments| client.call("list_contacts", arguments).ok();

    let everyone = json!(["Jonas Weber", "Kofi Martin", "Marta Silva", "Priya Nair"]);
    assert_eq!(column(&list(json!({})), "full_name"), everyone);
    assert_eq!(column(&list(json!({ "search": "MART" })), "full_name"), json!(["Kofi Martin", "Marta Silva"]));
    list(json!({ "search": "zed" })).says("No contact matches 'zed'.");
}

#[test]
fn another_users_token_gives_other_rows() {
    let contacts = Deployment::<Contacts>::start();
    let answer = contacts.reader_with(Contacts::CREDENTIAL.0, "example-token-of-bob").call("list_contacts", json!({}));
    assert_eq!(column(&answer, "full_name"), json!(["Ingrid Dahl"]));
}

#[test]
fn a_tool_that_needs_a_scope_is_not_offered_over_stdio() {
    let contacts = Deployment::<Contacts>::start();
    assert_eq!(contacts.writer(Era::Legacy).tool_names(), ["list_contacts"]);
}

#[test]
fn behind_oauth_each_user_reads_their_own_book_and_writes_with_a_scope() {
    let (contacts, issuer) = (Deployment::<Contacts>::start(), Issuer::start());
    let (alice, bob) = (issuer.token("alice", "contacts:write"), issuer.token("bob", ""));
    let alices = alice.clone();
    let exchange = Upstream::start(move |request| {
        let user = if request.text().contains(&alices) { "alice" } else { "bob" };
        Reply::json(json!({ "access_token": format!("example-token-of-{user}") }))
    });
    let mut command = contacts.command(&["--http", "0", "--allow-writes"]);
    command.args(["--issuer", &issuer.url(), "--public-url", Issuer::AUDIENCE]);
    command.env("CONTACTS_TOKEN_CLIENT_ID", "contacts").env("CONTACTS_TOKEN_TOKEN_URL", exchange.url());
    let server = HttpServer::start(command);
    let [alice, bob] = [alice, bob].map(|token| remote(&server, Era::Modern).bearing(&token));

    let contact = |name, email| json!({ "full_name": name, "email": email });
    let create = |name, email| alice.call("create_contact", contact(name, email));
    refused(bob.attempt("create_contact", contact("Ada Lovelace", "ada@example.com")), 403, "contacts:write");
    create("Ada Lovelace", "not an address").error().says("email");
    create("Ada Lovelace", "ada@example.com").ok().says("Added Ada Lovelace <ada@example.com> as p-006.");
    create("Ada King", "ada@example.com").error().says("ada@example.com is already in the address book.");
    let [hers, his] =
        [alice, bob].map(|user| column(&user.call("list_contacts", json!({ "search": "DA" })), "full_name"));
    assert_eq!([hers, his], [json!(["Ada Lovelace"]), json!(["Ingrid Dahl"])]);
}

#[test]
fn a_main_of_ones_own_adds_a_layer_and_a_route() {
    let binary = checkout::compile_target("--example", "own_middleware", PROFILE).unwrap();
    let contacts = Deployment { binary, ..Deployment::<Contacts>::start() };
    let server = HttpServer::start(contacts.command(&["--http", "0"]));
    let client = remote(&server, Era::Modern);
    assert_eq!(client.attempt("list_contacts", json!({})).status(), 421);
    client.with("x-gateway", "1").call("list_contacts", json!({})).ok().says("Priya Nair");
    assert_eq!(http_client().get(server.url("/owner")).send().unwrap().text().unwrap(), "Platform team");
}
