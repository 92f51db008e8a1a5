//! A secret that the upstream echoes is masked, however it is encoded.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use mcpgen_runtime::upstream::MASK;

use super::*;
use crate::support::{self, Upstream};

const SECRET: &str = "k3y+/=é&<\"😀 %41~~~???";

fn shop(url: &str, login: &str) -> Shop {
    let schemes = [("key", SchemeKind::Query { name: "key".into() }), ("login", SchemeKind::Basic)];
    Shop::new(api(url, schemes), &[("SHOP_KEY", SECRET), ("SHOP_LOGIN", login)])
}

async fn received(login: &str, reply: support::Reply) -> Reply {
    let upstream = Upstream::in_turn([reply]);
    let operation = Operation { secret_fields: vec!["pin".into()], ..secured(&[]) };
    shop(&upstream.url(), login).read(&operation).await.unwrap()
}

/// Escapes backslashes and the syntax's own sign, and others at random.
fn escape(text: &str, random: &mut fastrand::Rng) -> String {
    let syntax = random.usize(..3);
    let escaped = text.chars().map(|character| {
        if ![['%', '\\', '&'][syntax], '\\'].contains(&character) && random.u8(..3) > 0 {
            return character.to_string();
        }
        match (syntax, character, random.bool()) {
            (0, _, true) => character.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
            (0, _, false) => character.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect(),
            (1, '/' | '"' | '\\', true) => format!("\\{character}"),
            (1, ..) => character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
            (_, '&', true) => "&amp;".to_owned(),
            (_, _, true) => format!("&#{};", u32::from(character)),
            (_, _, false) => format!("&#x{:X};", u32::from(character)),
        }
    });
    escaped.collect()
}

#[test]
fn any_stack_of_escapes_is_masked_and_nothing_around_it() {
    let secret = SECRET.replace("%41", "");
    let shop = Shop::new(api(UNUSED_URL, [("key", SchemeKind::Bearer)]), &[("SHOP_KEY", &secret)]);
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..1_000 {
        let forms = [secret.clone(), secret.replace(' ', "+"), BASE64_STANDARD.encode(&secret)];
        let form = random.choice(forms).unwrap();
        let encoded = (0..random.u8(..4)).fold(form, |text, _| escape(&text, &mut random));
        let scrubbed = shop.0.scrub(&format!("100% \\n&amp;%41({encoded})%42({encoded})"));
        assert_eq!(scrubbed, format!("100% \\n&amp;%41({MASK})%42({MASK})"), "{encoded}");
    }
}

#[test]
fn base64_is_masked_at_any_alignment() {
    let shop = shop(UNUSED_URL, "");
    for engine in [BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD] {
        for (before, after) in [("", "x"), ("x", ""), ("xx", "xx"), ("x", "x")] {
            let scrubbed = shop.0.scrub(&engine.encode(format!("{before}{SECRET}{after}")));
            assert!(scrubbed.contains(MASK) && scrubbed.len() <= MASK.len() + 10, "{scrubbed}");
        }
    }
}

#[test]
fn the_secret_half_of_a_login_is_masked_alone() {
    let scrubbed = |login, text| shop(UNUSED_URL, login).0.scrub(text);
    assert_eq!(scrubbed("ada:hunter2!", "ada, hunter2!, YWRhOmh1bnRlcjIh"), "ada, [redacted], [redacted]");
    assert_eq!(scrubbed("sk_test_123:", "sk_test_123 is wrong"), "[redacted] is wrong");
    assert_eq!(scrubbed("ada:act", "act, [redacted]"), "[redacted], [redacted]");
}

#[tokio::test]
async fn json_stays_json_with_keys_numbers_and_secret_fields_masked() {
    let body = json!({ SECRET: [format!("a{SECRET}z"), 12345678, 7], "user": { "pin": 1, "x": { "pin": null } } });
    let reply = support::Reply::json(body).header("x-echo", "12345678").header("x-other", "1234");
    let reply = received("ada:12345678", reply).await;
    let masked = json!({ MASK: ["a[redacted]z", MASK, 7], "user": { "pin": MASK, "x": { "pin": null } } });
    assert_eq!(json_of(&reply), masked);
    assert_eq!([&reply.headers["x-echo"], &reply.headers["x-other"]], [MASK, "1234"]);
}

#[tokio::test]
async fn text_in_any_charset_and_binary_are_masked() {
    let utf16: Vec<_> = format!("({SECRET})").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let text = received("", support::Reply::bytes("text/plain; charset=utf-16le", utf16)).await;
    assert_eq!(text.body, Body::Text("([redacted])".into()));
    let binary = received("ada:twelve-bytes", support::Reply::bytes("image/png", *b"\xfftwelve-bytes\0")).await;
    assert!(matches!(binary.body, Body::Binary { bytes, .. } if bytes == b"\xff[redacted][r\0"[..]));
}

#[tokio::test]
async fn a_short_secret_is_masked_in_errors_only() {
    let reply = support::Reply::json(json!({ "message": "sage" }));
    assert_eq!(json_of(&received("a:sage", reply.clone()).await), json!({ "message": "sage" }));
    assert_eq!(json_of(&received("a:sage", reply.status(403)).await), json!({ "message": MASK }));
}
