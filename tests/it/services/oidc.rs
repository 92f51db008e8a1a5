//! Upstream OAuth against `oidc-provider`, as `oidc-provider.mjs` sets it up.

use std::process::Command;

use serde_json::{Value, json};

use super::{Service, free_port, json_of, text_of};
use crate::support::{Project, Upstream, project};

const CLIENT_SECRET: &str = "not+a/real:secret 100%";

const SPEC: &str = r#"
openapi: 3.1.0
info: { title: Shop, version: "1" }
security: [{ oauth: ["orders:read"] }]
components:
  securitySchemes:
    oauth:
      type: oauth2
      flows: { clientCredentials: { tokenUrl: "ISSUER/token", scopes: { "orders:read": Read orders } } }
paths:
  /orders: { get: { operationId: listOrders, responses: { "200": { description: Orders } } } }
"#;

const INTENTS: &str = r#"
server.name = "shop"
tools.list_orders = { description = "The orders.", call = "listOrders" }
"#;

fn start() -> (Service, Upstream, Project) {
    let (mut command, port) = (Command::new("oidc-provider"), free_port());
    command.arg(port.to_string());
    let issuer = Service::start(command, port, "/jwks");
    let upstream = Upstream::always(json!({ "orders": 1 }));
    let project = project(&SPEC.replace("ISSUER", &issuer.url), INTENTS).env("SHOP_BASE_URL", upstream.url());
    (issuer, upstream, project.env("SHOP_OAUTH_CLIENT_ID", "shop").env("SHOP_OAUTH_CLIENT_SECRET", CLIENT_SECRET))
}

/// What the issuer says of the last token that the upstream received.
fn introspect(issuer: &Service, upstream: &Upstream) -> Value {
    let request = upstream.requests().pop().unwrap();
    let token = request.header("authorization").unwrap().strip_prefix("Bearer ").unwrap();
    let fields = [("token", token), ("client_id", "shop"), ("client_secret", CLIENT_SECRET)];
    let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    let request = issuer.client.post(format!("{}/token/introspection", issuer.url));
    json_of(request.header("content-type", "application/x-www-form-urlencoded").body(form))
}

#[test]
#[ignore = "needs oidc-provider on PATH"]
fn client_credentials_give_a_token_with_the_operations_scopes() {
    let (issuer, upstream, project) = start();
    project.serve(&[]).call("list_orders", json!({})).ok();
    assert_eq!(introspect(&issuer, &upstream)["scope"], "orders:read");
    let project = project.env("SHOP_OAUTH_CLIENT_SECRET", "wrong-secret");
    project.serve(&[]).call("list_orders", json!({})).error().says("invalid_client").says("SHOP_OAUTH_CLIENT_SECRET");
}

/// The issuer revokes the whole grant if a refresh token is spent twice.
#[test]
#[ignore = "needs oidc-provider on PATH"]
fn processes_that_start_together_or_later_share_a_rotating_refresh_token() {
    let (issuer, upstream, project) = start();
    let project = project.env("SHOP_OAUTH_REFRESH_TOKEN", text_of(issuer.get("/test/refresh-token")));
    let call = || project.serve(&[]).call("list_orders", json!({})).ok();
    std::thread::scope(|scope| drop([(); 4].map(|()| scope.spawn(call))));
    call();
    assert_eq!(introspect(&issuer, &upstream)["sub"], "ada");
}
