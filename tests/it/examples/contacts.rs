use mcpgen_demo::apis::Example;
use mcpgen_demo::apis::contacts::Contacts;
use serde_json::json;

use super::{Deployment, column};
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
fn without_its_scope_create_contact_adds_an_address_once() {
    let contacts = Deployment::<Contacts>::start();
    let intents = include_str!("../../../specs/contacts/intents.toml").replace(r#"scopes = ["contacts:write"]"#, "");
    contacts.project.write("openapi.yaml", include_str!("../../../specs/contacts/contacts.yaml"));
    contacts.project.write("intents.toml", intents);
    let mut client = contacts.project.serve(&["--allow-writes"]);
    let mut create = |name, email| client.call("create_contact", json!({ "full_name": name, "email": email }));

    create("Ada Lovelace", "not an address").error().says("email");
    create("Ada Lovelace", "ada@example.com").ok().says("Added Ada Lovelace <ada@example.com> as p-006.");
    create("Ada King", "ada@example.com").error().says("ada@example.com is already in the address book.");
    assert_eq!(contacts.api.data().books["alice"].len(), 5);
}
