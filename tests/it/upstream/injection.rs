//! No value changes the route or adds a parameter, header, cookie or part.

use mcpgen_runtime::plan::{Body, BodyArguments, Encoding};
use percent_encoding::percent_decode_str;

use super::*;

const PIECES: [&str; 32] = [
    "", ".", "..", "/", "\\", "?", "#", "&", "=", ";", ",", "|", " ", "\t", "\r\n", "\n", "\0", "%", "%2e", "%2F",
    "%26", "+", "\"", "[", "]", "{b}", "@", ":", "--", "é", "key", "x",
];

fn text(random: &mut fastrand::Rng) -> String {
    (0..random.usize(1..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

/// A value, and how many pairs it makes when exploded.
fn any_value(random: &mut fastrand::Rng) -> (Value, usize) {
    match random.u8(..3) {
        0 => (json!(text(random)), 1),
        1 => (json!([text(random), text(random)]), 2),
        _ => (json!({ text(random): text(random) }), 1),
    }
}

#[test]
fn a_parameter_stays_in_its_place() {
    use Style::*;
    let places: [(Location, &[Style]); 4] = [
        (Location::Path, &[Simple, Label, Matrix, SpaceDelimited]),
        (Location::Query, &[Form, SpaceDelimited, PipeDelimited, TabDelimited, DeepObject]),
        (Location::Header, &[Simple, PipeDelimited]),
        (Location::Cookie, &[Form, Cookie]),
    ];
    let schemes = [("a", SchemeKind::Query { name: "key".into() }), ("b", SchemeKind::Cookie { name: "key".into() })];
    let shop = Shop::new(api(UNUSED_URL, schemes), &[]);
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..20_000 {
        let (location, styles) = places[random.usize(..places.len())];
        let mut subject = parameter("v", location, styles[random.usize(..styles.len())], random.bool());
        subject.allow_reserved = random.bool();
        subject.media_type = (random.u8(..8) == 0).then(|| "application/json".into());
        let (value, exploded) = any_value(&mut random);
        let explodes = subject.media_type.is_none() && (subject.explode || subject.style == DeepObject);
        let pairs_in = |place| {
            if location != place {
                0
            } else if explodes {
                exploded
            } else {
                1
            }
        };
        let path = if location == Location::Path { "/a/{v}/z" } else { "/a/m/z" };
        let parameters = vec![subject.clone(), parameter("x", Location::Query, Form, true)];
        let Ok(request) = shop.prepare(&Operation { parameters, ..operation("GET", path) }, json!({ "v": value }))
        else {
            continue;
        };
        accepted += 1;

        let case = format!("{subject:?} {value} {request:?}");
        let segments: Vec<_> = request.url.path().split('/').collect();
        assert!(matches!(segments[..], ["", "v1", "a", middle, "z"] if !middle.is_empty()), "{case}");
        assert_eq!(request.url.fragment(), None, "{case}");
        assert_eq!(request.url.query_pairs().count(), pairs_in(Location::Query), "{case}");
        assert!(request.url.query_pairs().all(|(name, _)| name != "key" && name != "x"), "{case}");
        assert_eq!(request.headers.len(), usize::from(location >= Location::Header), "{case}");
        let cookies = request.headers.get("cookie").map(|header| String::from_utf8_lossy(header.as_bytes()));
        let cookies: Vec<_> = cookies.iter().flat_map(|cookies| cookies.split(';')).collect();
        assert_eq!(cookies.len(), pairs_in(Location::Cookie), "{case}");
        assert!(cookies.iter().all(|cookie| cookie.split('=').next().unwrap().trim() != "key"), "{case}");
        if let (Some(text), Simple, Location::Path, None) =
            (value.as_str(), subject.style, location, subject.media_type)
        {
            assert_eq!(percent_decode_str(segments[3]).decode_utf8().unwrap(), text, "{case}");
        }
    }
    assert!(accepted > 15_000, "only {accepted} were accepted");
}

#[test]
fn a_field_stays_in_its_pair_or_part() {
    let shop = Shop::at(UNUSED_URL);
    let prepare = |media_type: &str, value: Value| {
        let encodings = vec![Encoding { field: "file".into(), file: true, ..Encoding::default() }];
        let arguments = BodyArguments::Whole("body".into());
        let body = Some(Body { media_type: media_type.into(), required: true, arguments, encodings });
        shop.prepare(&Operation { body, ..operation("POST", "/") }, json!({ "body": value })).unwrap()
    };
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2_000 {
        let [name, content, filename] = [(); 3].map(|()| text(&mut random));
        let form = prepare("application/x-www-form-urlencoded", json!({ &name: content })).body.unwrap();
        assert_eq!(
            url::form_urlencoded::parse(&form).into_owned().collect::<Vec<_>>(),
            [(name.clone(), content.clone())]
        );

        let file = json!({ "filename": filename, "content": content });
        let request = prepare("multipart/form-data", json!({ &name: content, "file": file }));
        let boundary = request.headers["content-type"].to_str().unwrap().split_once('=').unwrap().1;
        let body = format!("\r\n{}", str::from_utf8(request.body.as_ref().unwrap()).unwrap());
        let delimiter = format!("\r\n--{boundary}");
        let parts = body.split(&delimiter).filter_map(|part| part.split_once("\r\n\r\n"));
        let shapes = parts.map(|(head, content)| (head.matches('\n').count(), head.matches('"').count(), content));
        assert_eq!(shapes.collect::<Vec<_>>(), [(1, 2, content.as_str()), (2, 4, content.as_str())], "{body:?}");
    }
}

#[test]
fn what_cannot_be_escaped_is_refused_by_name() {
    let refusal = |path, location, style, value: Value| {
        let parameters = vec![parameter("v", location, style, false)];
        let operation = Operation { parameters, ..operation("GET", path) };
        Shop::at(UNUSED_URL).prepare(&operation, json!({ "v": value })).unwrap_err()
    };
    for value in [json!(""), json!("."), json!(".."), json!(null), json!([]), json!([".."]), json!({})] {
        assert_says(&refusal("/{v}:go", Location::Path, Style::Simple, value), "`v` is part of the URL's path");
    }
    assert_says(&refusal("/", Location::Header, Style::Simple, json!("a\r\nb: c")), "`v` holds a line break");
    assert_says(&refusal("/", Location::Query, Style::PipeDelimited, json!(["a|b"])), "two items");
    assert_says(&refusal("/", Location::Query, Style::DeepObject, json!({ "a][b": 1 })), "nesting");
    assert_says(&refusal("/", Location::Cookie, Style::Cookie, json!("a; admin=1")), "another cookie");
    assert_says(&refusal("/", Location::Query, Style::Form, json!({ "a": ["x[redacted]"] })), "`v` holds [redacted]");
    assert_says(&refusal("/", Location::Query, Style::Form, json!("?k=%5Bredacted%5d")), "`v` holds [redacted]");
}
