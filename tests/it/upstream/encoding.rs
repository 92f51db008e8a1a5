//! Styles, media types and encodings, byte for byte.

use expect_test::expect;
use mcpgen_runtime::plan::{Body, BodyArguments, Encoding};

use super::*;

fn url_for(path: &str, parameters: Vec<Parameter>, arguments: Value) -> Result<String, String> {
    let request = Shop::at(UNUSED_URL).prepare(&Operation { parameters, ..operation("GET", path) }, arguments)?;
    Ok(request.url.as_str().strip_prefix(UNUSED_URL).unwrap().to_owned())
}

fn body_for(media_type: &str, arguments: BodyArguments, encodings: Vec<Encoding>, value: Value) -> String {
    let body = Some(Body { media_type: media_type.into(), required: true, arguments, encodings });
    match Shop::at(UNUSED_URL).prepare(&Operation { body, ..operation("POST", "/") }, json!({ "body": value })) {
        Ok(request) => {
            let label = request.headers["content-type"].to_str().unwrap();
            let text = format!("{label}\n{}", request.body.unwrap().escape_ascii()).replace("\\r\\n", "\n");
            text.replace(label.split_once("boundary=").map_or("BOUNDARY", |(_, it)| it), "BOUNDARY")
                .replace("\\\"", "\"")
        }
        Err(prose) => prose,
    }
}

fn whole() -> BodyArguments {
    BodyArguments::Whole("body".into())
}

fn encoding(field: &str) -> Encoding {
    Encoding { field: field.into(), ..Encoding::default() }
}

#[test]
fn every_style_writes_a_string_a_list_and_an_object() {
    use {Location::*, Style::*};
    let values = [json!("a b"), json!(["x", 2]), json!({ "r": 1, "g": true })];
    let table = [
        (Path, Simple, false, ["/a%20b", "/x,2", "/r,1,g,true"]),
        (Path, Simple, true, ["/a%20b", "/x,2", "/r=1,g=true"]),
        (Path, Label, false, ["/.a%20b", "/.x,2", "/.r,1,g,true"]),
        (Path, Label, true, ["/.a%20b", "/.x.2", "/.r=1.g=true"]),
        (Path, Matrix, false, ["/;c=a%20b", "/;c=x,2", "/;c=r,1,g,true"]),
        (Path, Matrix, true, ["/;c=a%20b", "/;c=x;c=2", "/;r=1;g=true"]),
        (Path, PipeDelimited, false, ["/a%20b", "/x%7C2", "/r%7C1%7Cg%7Ctrue"]),
        (Query, Form, false, ["/?c=a%20b", "/?c=x,2", "/?c=r,1,g,true"]),
        (Query, Form, true, ["/?c=a%20b", "/?c=x&c=2", "/?r=1&g=true"]),
        (Query, SpaceDelimited, false, ["/?c=a%20b", "/?c=x%202", "/?c=r%201%20g%20true"]),
        (Query, TabDelimited, false, ["/?c=a%20b", "/?c=x%092", "/?c=r%091%09g%09true"]),
        (Query, PipeDelimited, true, ["/?c=a%20b", "/?c=x&c=2", "/?r=1&g=true"]),
        (Query, DeepObject, true, ["/?c=a%20b", "/?c%5B0%5D=x&c%5B1%5D=2", "/?c%5Br%5D=1&c%5Bg%5D=true"]),
        (Header, Simple, false, ["a b", "x,2", "r,1,g,true"]),
        (Header, Simple, true, ["a b", "x,2", "r=1,g=true"]),
        (Location::Cookie, Form, false, ["c=a%20b", "c=x,2", "c=r,1,g,true"]),
        (Location::Cookie, Form, true, ["c=a%20b", "c=x; c=2", "r=1; g=true"]),
        (Location::Cookie, Style::Cookie, true, ["c=a b", "c=x; c=2", "r=1; g=true"]),
    ];
    for (location, style, explode, expected) in table {
        let parameters = vec![parameter("c", location, style, explode)];
        let operation = Operation { parameters, ..operation("GET", if location == Path { "/{c}" } else { "/" }) };
        let written = values.each_ref().map(|value| {
            let request = Shop::at(UNUSED_URL).prepare(&operation, json!({ "c": value })).unwrap();
            let header = request.headers.values().next().map(|header| header.to_str().unwrap());
            header.unwrap_or(&request.url.as_str()[UNUSED_URL.len()..]).to_owned()
        });
        assert_eq!(written, expected, "{location:?} {style:?} {explode}");
    }
}

#[test]
fn odd_query_values() {
    let query = |parameter: Parameter, value| url_for("/", vec![parameter], json!({ "q": value })).unwrap();
    let form = parameter("q", Location::Query, Style::Form, false);
    let deep = Parameter { style: Style::DeepObject, ..form.clone() };
    let reserved = Parameter { allow_reserved: true, ..form.clone() };
    let content = Parameter { media_type: Some("application/json".into()), ..form.clone() };
    let all = |media_type: &str| Parameter {
        location: Location::QueryString,
        media_type: Some(media_type.into()),
        ..form.clone()
    };
    let digits = serde_json::from_str("[123456789012345678901234567890, 0.10000000000000000001, 1.50]").unwrap();

    assert_eq!(query(form.clone(), digits), "/?q=123456789012345678901234567890,0.10000000000000000001,1.50");
    assert_eq!(query(form.clone(), json!(["a,b", "c"])), "/?q=a%2Cb,c");
    assert_eq!(query(form.clone(), json!("")), "/?q=");
    assert_eq!(query(form.clone(), json!(null)), "/");
    assert_eq!(query(form.clone(), json!([])), "/");
    assert_eq!(query(deep, json!({ "a": [{ "b": 1 }] })), "/?q%5Ba%5D%5B0%5D%5Bb%5D=1");
    assert_eq!(query(reserved, json!("a/b:c%2F&d#+100%")), "/?q=a/b:c%2F%26d%23%2B100%25");
    assert_eq!(query(content, json!({ "a": null })), "/?q=%7B%22a%22%3Anull%7D");
    assert_eq!(query(all("application/x-www-form-urlencoded"), json!({ "a": [1, 2], "b": "&" })), "/?a=1&a=2&b=%26");
    assert_eq!(query(all("application/json"), json!(["&"])), "/?%5B%22%26%22%5D");
}

#[test]
fn a_path_keeps_its_literals_and_its_query_but_not_its_fragment() {
    let parameters = || {
        vec![parameter("id", Location::Path, Style::Simple, false), parameter("q", Location::Query, Style::Form, true)]
    };
    let url = |path| url_for(path, parameters(), json!({ "id": "a/b", "q": 1 })).unwrap();
    assert_eq!(url("/files/{id}.json/#copy"), "/files/a%2Fb.json/?q=1");
    assert_eq!(url("/files?uploads&id={id}"), "/files?uploads&id=a%2Fb&q=1");
    assert_eq!(url("étés/{id}:go"), "/%C3%A9t%C3%A9s/a%2Fb:go?q=1");
}

#[test]
fn the_variable_replaces_every_base_url() {
    let operation = Operation { base_url: Some("http://127.0.0.1:2/own".into()), ..operation("GET", "/orders") };
    let url = |chosen| {
        let shop = Shop::new(api(UNUSED_URL, []), &[("SHOP_BASE_URL", chosen)]);
        shop.prepare(&operation, json!({})).unwrap().url.to_string()
    };
    assert_eq!(url("http://127.0.0.1:3/api/?version=2\r\n"), "http://127.0.0.1:3/api/orders?version=2");
    assert_eq!(url(""), "http://127.0.0.1:2/own/orders");
    let unknown = Shop::new(Api::default(), &[]).prepare(&secured(&[]), json!({}));
    assert_says(&unknown.unwrap_err(), "SHOP_BASE_URL");
}

#[test]
fn bodies_without_fields() {
    let file = || BodyArguments::File("body".into());
    let body = |media_type, arguments, value| body_for(media_type, arguments, Vec::new(), value);
    assert_eq!(body("application/vnd.api+json", whole(), json!("a")), "application/vnd.api+json\n\"a\"");
    assert_eq!(body("application/json", whole(), json!(null)), "application/json\nnull");
    assert_eq!(body("application/*+json", whole(), json!([1])), "application/json\n[1]");
    assert_eq!(body("application/xml", whole(), json!("<a/>")), "application/xml\n<a/>");
    assert_eq!(body("text/plain; charset=iso-8859-1", whole(), json!("é")), "text/plain; charset=iso-8859-1\n\\xe9");
    assert_eq!(body("image/png", file(), json!({ "content_base64": "_/8" })), "image/png\n\\xff\\xff");
    assert_eq!(body("image/*", file(), json!({ "content": "a", "media_type": "image/gif" })), "image/gif\na");
    assert_eq!(body("*/*", file(), json!({ "content": "a" })), "application/octet-stream\na");
    assert_says(&body("*/*", file(), json!({ "content_base64": "!" })), "not valid base64");
}

#[test]
fn a_form_follows_its_encodings() {
    let encodings = vec![
        Encoding { style: Some((Style::PipeDelimited, false)), ..encoding("piped") },
        Encoding { style: Some((Style::Form, true)), ..encoding("spread") },
        Encoding { media_type: Some("application/json".into()), ..encoding("quoted") },
    ];
    let form = |value| body_for("application/x-www-form-urlencoded", whole(), encodings.clone(), value);
    expect![[r#"
        application/x-www-form-urlencoded
        list=1&list=2&object=%7B%22a%22%3A1%7D&piped=1%7C2&b=%26&quoted=%22c%22"#]]
    .assert_eq(&form(
        json!({ "list": [1, 2], "object": { "a": 1 }, "piped": [1, 2], "spread": { "b": "&" }, "quoted": "c", "no": null }),
    ));
    assert_says(&form(json!({ "list": [1], "spread": { "list": 2 } })), "the name of another field");
}

#[test]
fn multipart_has_a_part_for_each_value() {
    let encodings = vec![
        Encoding { file: true, media_type: Some("image/*, image/png".into()), ..encoding("files") },
        Encoding { style: Some((Style::Form, false)), ..encoding("joined") },
    ];
    let files =
        json!([{ "content_base64": "AAE=" }, { "filename": "a\"\r\n.csv", "content": "1", "media_type": "text/csv" }]);
    let value = json!({ "note": "a b", "meta": { "n": 1 }, "joined": ["a b", 2], "files": files });
    expect![[r#"
        multipart/form-data; boundary=BOUNDARY
        --BOUNDARY
        Content-Disposition: form-data; name="note"

        a b
        --BOUNDARY
        Content-Disposition: form-data; name="meta"
        Content-Type: application/json

        {"n":1}
        --BOUNDARY
        Content-Disposition: form-data; name="joined"

        a b,2
        --BOUNDARY
        Content-Disposition: form-data; name="files"; filename="files"
        Content-Type: image/png

        \x00\x01
        --BOUNDARY
        Content-Disposition: form-data; name="files"; filename="a%22%0D%0A.csv"
        Content-Type: text/csv

        1
        --BOUNDARY--
    "#]]
    .assert_eq(&body_for("multipart/form-data", whole(), encodings, value));
}
