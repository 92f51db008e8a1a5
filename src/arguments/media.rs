//! Sorts media types by how well arguments can be written in them.

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Json,
    /// `application/merge-patch+json`, a vendor's type, or JSON with parameters.
    JsonDialect,
    /// Specs often list it beside a merge patch, under one schema that describes the merge patch.
    JsonPatch,
    Form,
    Multipart,
    /// `*/*` and the like: the schema decides.
    Wildcard,
    Text,
    Binary,
}

impl Kind {
    pub fn of(media_type: &str) -> Self {
        let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        let is_text = |name: &str| {
            name.starts_with("text/")
                || ["/xml", "+xml", "yaml", "ndjson", "jsonl", "json-seq", "graphql", "sql", "jwt", "toml"]
                    .iter()
                    .any(|ending| name.ends_with(ending))
        };
        match essence.as_str() {
            "application/json" if !media_type.contains("stream=") => Self::Json,
            "application/json-patch+json" => Self::JsonPatch,
            "application/x-www-form-urlencoded" => Self::Form,
            "*/*" | "application/*" | "application/*+json" => Self::Wildcard,
            name if name.ends_with("/json") || name.ends_with("+json") => Self::JsonDialect,
            name if name.starts_with("multipart/") => Self::Multipart,
            name if is_text(name) => Self::Text,
            _ => Self::Binary,
        }
    }

    pub fn is_json(self) -> bool {
        self <= Self::JsonPatch
    }
}
