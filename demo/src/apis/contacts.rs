//! The API of `specs/contacts/contacts.yaml`: each token opens its own user's address book.

use std::collections::HashMap;

use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Created, Example, Problem, Reply, Shared, bearer_token};

const PAGE_SIZE: usize = 3;

#[derive(Deserialize)]
pub struct Contacts {
    /// Users by token.
    pub users: HashMap<String, String>,
    /// Address books by user.
    pub books: HashMap<String, Vec<Contact>>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Contact {
    #[serde(default)]
    pub id: String,
    pub full_name: String,
    pub email: String,
}

impl Default for Contacts {
    fn default() -> Contacts {
        serde_json::from_str(include_str!("contacts.json")).expect("valid example data")
    }
}

impl Example for Contacts {
    const NAME: &str = "contacts";
    const PORT: u16 = 8104;
    const CREDENTIAL: (&str, &str) = ("CONTACTS_TOKEN", "example-token-of-alice");

    fn routes() -> Router<Shared<Contacts>> {
        Router::new().route("/contacts", get(list_contacts).post(create_contact))
    }

    fn admit(&self, headers: &HeaderMap) -> Result<(), Problem> {
        self.user(headers).map(drop)
    }
}

impl Contacts {
    fn user(&self, headers: &HeaderMap) -> Result<String, Problem> {
        bearer_token(headers).and_then(|token| self.users.get(token).cloned()).ok_or_else(Problem::bad_token)
    }

    fn book(&mut self, headers: &HeaderMap) -> Result<&mut Vec<Contact>, Problem> {
        let user = self.user(headers)?;
        Ok(self.books.entry(user).or_default())
    }
}

type Data = State<Shared<Contacts>>;

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    cursor: usize,
    #[serde(default)]
    q: String,
}

async fn list_contacts(State(data): Data, headers: HeaderMap, Query(Page { cursor, q }): Query<Page>) -> Reply {
    let mut data = data.lock().unwrap();
    let matches = |text: &str| text.to_lowercase().contains(&q.to_lowercase());
    let book = data.book(&headers)?;
    let mut rest = book.iter().filter(|contact| matches(&contact.full_name) || matches(&contact.email)).skip(cursor);
    let contacts: Vec<_> = rest.by_ref().take(PAGE_SIZE).collect();
    Ok(Json(json!({ "contacts": contacts, "next_cursor": rest.next().map(|_| (cursor + PAGE_SIZE).to_string()) })))
}

async fn create_contact(State(data): Data, headers: HeaderMap, Json(mut contact): Json<Contact>) -> Created<Contact> {
    let mut data = data.lock().unwrap();
    contact.id = format!("p-{:03}", data.books.values().flatten().count() + 1);
    let book = data.book(&headers)?;
    if book.iter().any(|known| known.email.eq_ignore_ascii_case(&contact.email)) {
        return Err(Problem::new(StatusCode::CONFLICT, "duplicate email"));
    }
    book.push(contact.clone());
    Ok((StatusCode::CREATED, Json(contact)))
}
