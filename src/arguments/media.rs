//! Sorts media types by how well arguments can be written in them.

use mcpgen_runtime::upstream::media;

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
        match (media::essence(media_type).to_ascii_lowercase().as_str(), media::kind(media_type)) {
            ("application/json", _) if !media_type.contains("stream=") => Self::Json,
            ("application/json-patch+json", _) => Self::JsonPatch,
            ("*/*" | "application/*" | "application/*+json", _) => Self::Wildcard,
            (_, media::Kind::Json) => Self::JsonDialect,
            (_, media::Kind::Form) => Self::Form,
            (_, media::Kind::Multipart) => Self::Multipart,
            (_, media::Kind::Text) => Self::Text,
            (_, media::Kind::Binary) => Self::Binary,
        }
    }

    pub fn is_json(self) -> bool {
        self <= Self::JsonPatch
    }
}
