//! How people's words map onto those of APIs in general. Nothing here belongs to one API.

use heck::ToSnakeCase;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Deed {
    Read,
    Create,
    Update,
    Delete,
}

impl Deed {
    pub fn of_method(method: &str) -> Option<Self> {
        match method {
            "GET" | "HEAD" | "QUERY" => Some(Self::Read),
            "POST" => Some(Self::Create),
            "PUT" | "PATCH" => Some(Self::Update),
            "DELETE" => Some(Self::Delete),
            _ => None,
        }
    }

    /// By its first verb, unless it opens as a question does.
    pub fn of_request(words: &[String]) -> Option<Self> {
        match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            ["what" | "which" | "who" | "when" | "where" | "how" | "is" | "are" | "does", ..] => Some(Self::Read),
            ["get", "rid", ..] => Some(Self::Delete),
            words => words.iter().find_map(|word| Self::of_word(word)),
        }
    }

    pub fn of_word(word: &str) -> Option<Self> {
        match word {
            "get" | "list" | "show" | "see" | "view" | "read" | "look" | "find" | "search" | "fetch" | "retrieve" => {
                Some(Self::Read)
            }
            "describe" | "inspect" | "check" | "download" => Some(Self::Read),
            "create" | "add" | "new" | "make" | "send" | "post" | "open" | "write" | "leave" | "start" => {
                Some(Self::Create)
            }
            "schedule" | "store" | "submit" | "register" | "upload" | "trigger" | "run" | "launch" => {
                Some(Self::Create)
            }
            "update" | "edit" | "change" | "modify" | "rename" | "set" | "patch" | "replace" | "fix" => {
                Some(Self::Update)
            }
            "delete" | "remove" | "drop" | "clear" | "erase" | "destroy" => Some(Self::Delete),
            _ => None,
        }
    }
}

/// What an API is likely to say for this word.
pub(super) fn stand_ins(word: &str) -> Option<&'static str> {
    Some(match word {
        "i" | "my" | "mine" => "oneself current",
        "many" | "several" | "multiple" => "bulk batch",
        "find" => "search",
        "back" | "undo" | "recover" => "restore",
        "inside" | "contents" => "items list",
        "edit" | "change" | "modify" | "rename" => "update",
        "remove" | "erase" | "rid" => "delete",
        "stop" | "abort" => "cancel",
        "combine" | "join" => "merge",
        "trigger" | "kick" | "launch" | "run" => "start",
        "make" | "new" => "create",
        _ => return None,
    })
}

/// In lower case, with identifiers split. Two words that tell operations apart are respelt, or they would be dropped
/// as stop words.
pub(super) fn words(text: &str) -> Vec<String> {
    let respell = |word| match word {
        "all" => "every",
        "me" => "oneself",
        other => other,
    };
    let joined = text.to_snake_case();
    joined.split('_').map(respell).map(str::to_owned).collect()
}
