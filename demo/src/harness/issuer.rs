//! An OAuth issuer that signs whatever claims a test asks for, which no real one would.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};

use super::{Reply, Upstream};

pub struct Issuer {
    pub server: Upstream,
    state: Arc<State>,
}

struct State {
    /// The one that is published, with its id.
    key: Mutex<(String, EcdsaKeyPair)>,
    is_down: AtomicBool,
}

impl Issuer {
    /// The `--public-url` that its tokens are for. Nothing connects to it.
    pub const AUDIENCE: &str = "https://mcp.example.com/mcp";

    /// Is found by RFC 8414.
    pub fn start() -> Issuer {
        Issuer::described_at("/.well-known/oauth-authorization-server")
    }

    pub fn described_at(metadata_path: &'static str) -> Issuer {
        let state = Arc::new(State { key: Mutex::new(new_key()), is_down: AtomicBool::new(false) });
        let shared = state.clone();
        let server = Upstream::start(move |request| {
            let origin = format!("http://{}", request.header("host").unwrap_or_default());
            match request.path() {
                _ if shared.is_down.load(SeqCst) => Reply::dropped(),
                "/keys" => Reply::json(shared.published_keys()),
                path if path == metadata_path => {
                    let tenant = if path.contains("/tenant") { "/tenant" } else { "" };
                    Reply::json(json!({ "issuer": format!("{origin}{tenant}"), "jwks_uri": format!("{origin}/keys") }))
                }
                _ => Reply::empty(404),
            }
        });
        Issuer { server, state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// Valid for an hour.
    pub fn claims(&self, subject: &str, scope: &str) -> Value {
        let expires = jiff::Timestamp::now().as_second() + 3600;
        json!({ "iss": self.url(), "aud": Self::AUDIENCE, "sub": subject, "scope": scope, "exp": expires })
    }

    pub fn token(&self, subject: &str, scope: &str) -> String {
        self.sign(&self.claims(subject, scope))
    }

    pub fn sign(&self, claims: &Value) -> String {
        let (id, key) = &*self.state.key.lock().unwrap();
        let header = json!({ "alg": "ES256", "typ": "at+jwt", "kid": id });
        let message = format!("{}.{}", BASE64.encode(header.to_string()), BASE64.encode(claims.to_string()));
        let signature = key.sign(&SystemRandom::new(), message.as_bytes()).expect("a signature");
        format!("{message}.{}", BASE64.encode(signature))
    }

    /// Withdraws the key, and signs with a new one.
    pub fn rotate(&self) {
        *self.state.key.lock().unwrap() = new_key();
    }

    pub fn set_down(&self, is_down: bool) {
        self.state.is_down.store(is_down, SeqCst);
    }
}

impl State {
    fn published_keys(&self) -> Value {
        let (id, key) = &*self.key.lock().unwrap();
        let (x, y) = key.public_key().as_ref()[1..].split_at(32);
        let key = json!({ "kty": "EC", "crv": "P-256", "kid": id, "x": BASE64.encode(x), "y": BASE64.encode(y) });
        json!({ "keys": [{ "kty": "a kind yet to be invented" }, key] })
    }
}

fn new_key() -> (String, EcdsaKeyPair) {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let random = SystemRandom::new();
    let document = EcdsaKeyPair::generate_pkcs8(&ES256, &random).expect("a new key");
    let key = EcdsaKeyPair::from_pkcs8(&ES256, document.as_ref(), &random).expect("a valid key");
    (format!("key-{}", COUNT.fetch_add(1, SeqCst)), key)
}
