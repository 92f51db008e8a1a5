//! `[api]` and `[apis]` over their specs, as the Plan's APIs.

use std::collections::HashMap;

use heck::ToShoutySnakeCase;
use mcpgen_runtime::plan::{Api, Errors, Jq, Template};
use reqwest::header::HeaderName;
use url::Url;

use super::{auth, invalid_value, missing_key, names, paging};
use crate::diagnostic::Diagnostic;
use crate::intents::{self, Text};
use crate::spec;

pub fn plan(settings: &intents::Api, spec: Option<&spec::Api>, diagnostics: &mut Vec<Diagnostic>) -> Api {
    if let (Some(name), None, false) = (&settings.name, &settings.spec, settings.damaged) {
        let message = format!("the API `{}` has no spec", name.value);
        diagnostics.push(missing_key(&name.span, message, "add `spec`, a path or a URL"));
    }
    diagnostics.extend(settings.base_url.iter().filter_map(check_url));
    diagnostics.extend(settings.idempotency_header.iter().filter_map(check_header_name));
    diagnostics.extend(settings.paginate.iter().filter_map(paging::check_keys));
    let schemes = auth::schemes(&settings.auth, spec, diagnostics);
    for (name, value) in &settings.headers {
        let fault = check_header_name(name).or_else(|| auth::check_fixed_header(name, &schemes));
        diagnostics.extend(fault.or_else(|| check_header_value(value)));
    }
    Api {
        name: settings.name.as_ref().map(|name| name.value.clone()),
        base_url: settings.base_url.as_ref().map(|url| url.value.clone()).or_else(|| spec?.base_url.clone()),
        headers: settings.headers.iter().map(|(name, value)| (name.value.clone(), template(value))).collect(),
        schemes,
        timeout: settings.timeout,
        rate: settings.rate,
        fail_when: settings.fail_when.as_ref().map(jq),
        redact: settings.redact.iter().map(jq).collect(),
        errors: errors(&settings.errors, diagnostics),
    }
}

/// An API's name is part of its environment variables', where case and separators are lost.
pub fn check_names(apis: &[intents::Api], diagnostics: &mut Vec<Diagnostic>) {
    let mut seen = HashMap::new();
    for name in apis.iter().filter_map(|api| api.name.as_ref()) {
        diagnostics.extend(names::check(name, "an API"));
        if let Some(other) = seen.insert(name.value.to_shouty_snake_case(), &name.value) {
            let message = format!("the APIs `{other}` and `{}` would share their environment variables", name.value);
            diagnostics.push(Diagnostic::error("name-clash", message).at(&name.span).fix("rename one"));
        }
    }
}

pub fn jq(text: &Text) -> Jq {
    Jq(text.value.clone())
}

pub fn template(text: &Text) -> Template {
    Template(text.value.clone())
}

pub fn errors(errors: &[(Text, Text)], diagnostics: &mut Vec<Diagnostic>) -> Errors {
    let entry = |(status, prose): &(Text, Text)| {
        let key = if status.value == "default" { status.value.clone() } else { status.value.to_uppercase() };
        if !matches!(key.as_bytes(), b"default" | [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'] | [b'1'..=b'5', b'X', b'X']) {
            let diagnostic = Diagnostic::error("unknown-key", format!("`{}` is not an HTTP status", status.value));
            diagnostics
                .push(diagnostic.at(&status.span).fix("write one such as `404`, a class such as `4XX`, or `default`"));
        }
        (key, template(prose))
    };
    errors.iter().map(entry).collect()
}

pub fn check_url(text: &Text) -> Option<Diagnostic> {
    match Url::parse(&text.value) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            Some(auth::credential_in_intents(&text.span, "this URL holds a credential"))
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") && !text.value.contains(['{', '}']) => None,
        _ => Some(invalid_value(
            &text.span,
            format!("`{}` is not an absolute HTTP URL", text.value),
            "write one such as https://api.example.com/v1, with no placeholders",
        )),
    }
}

pub fn check_header_name(name: &Text) -> Option<Diagnostic> {
    let message = || format!("`{}` cannot name a header", name.value);
    HeaderName::try_from(&name.value)
        .is_err()
        .then(|| invalid_value(&name.span, message(), "use letters, digits and `-`"))
}

pub fn check_header_value(value: &Text) -> Option<Diagnostic> {
    let broken = !value.value.contains("{{") && value.value.contains(|next: char| next.is_control() && next != '\t');
    broken.then(|| invalid_value(&value.span, "a header cannot hold a control character", "write it on one line"))
}
