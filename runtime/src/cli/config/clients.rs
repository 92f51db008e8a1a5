//! How each client writes a server's entry, and how it is given a secret.

use serde_json::{Map, Value, json};

use super::{Entry, Local};

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub(super) enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Codex,
}

impl Entry {
    fn asked(&self) -> &[String] {
        match self {
            Self::Local(local) => &local.asked,
            Self::Remote(_, token) => token.as_slice(),
        }
    }
}

impl Client {
    pub fn text(self, name: &str, entry: &Entry) -> Result<String, String> {
        let (transport, mut server) = match (self, entry) {
            (Self::Codex, _) => return Ok(codex(name, entry)),
            (Self::ClaudeDesktop, Entry::Remote(..)) => {
                return Err("Claude Desktop's file takes only servers that it starts itself: leave out --url".into());
            }
            (_, Entry::Local(Local { command, arguments, known, asked })) => {
                let asked = asked.iter().map(|name| (name.clone(), self.reference(name)));
                let env: Value = known.iter().cloned().chain(asked).collect();
                ("stdio", json!({ "command": command, "args": arguments, "env": env }))
            }
            (_, Entry::Remote(url, None)) => ("http", json!({ "url": url.as_str() })),
            (_, Entry::Remote(url, Some(token))) => {
                let headers = json!({ "Authorization": format!("Bearer {}", self.reference(token)) });
                ("http", json!({ "url": url.as_str(), "headers": headers }))
            }
        };
        if let (Self::ClaudeCode | Self::Vscode, Some(fields)) = (self, server.as_object_mut()) {
            Map::shift_insert(fields, 0, "type".into(), transport.into());
        }
        let input = |name| json!({ "type": "promptString", "id": name, "description": name, "password": true });
        let file = match self {
            Self::Vscode => {
                json!({ "inputs": Value::from_iter(entry.asked().iter().map(input)), "servers": { name: server } })
            }
            _ => json!({ "mcpServers": { name: server } }),
        };
        Ok(format!("{file:#}"))
    }

    fn reference(self, variable: &str) -> String {
        match self {
            Self::ClaudeCode => format!("${{{variable}}}"),
            Self::Cursor => format!("${{env:{variable}}}"),
            Self::Vscode => format!("${{input:{variable}}}"),
            // To the server, an empty variable is unset.
            Self::ClaudeDesktop | Self::Codex => String::new(),
        }
    }

    pub fn advice(self, entry: &Entry) -> String {
        let file = match self {
            Self::ClaudeDesktop => {
                "claude_desktop_config.json, in\n~/Library/Application Support/Claude or %APPDATA%\\Claude"
            }
            Self::ClaudeCode => ".mcp.json in your project",
            Self::Cursor => ".cursor/mcp.json",
            Self::Vscode => ".vscode/mcp.json",
            Self::Codex => "~/.codex/config.toml",
        };
        let secrets = match self {
            _ if entry.asked().is_empty() => "",
            Self::ClaudeDesktop => "\nFill in the empty variables that you use.",
            Self::Vscode => "\nVS Code asks for each input. Leave empty those that you do not use.",
            _ => "\nSet its variables where you start the client, and remove those you do not use.",
        };
        format!("Merge this into {file}.{secrets}")
    }
}

fn codex(name: &str, entry: &Entry) -> String {
    // A JSON string is a TOML string, but for DEL.
    let toml = |value: Value| value.to_string().replace('\u{7f}', "\\u007f");
    let mut lines = vec![format!("[mcp_servers.{name}]")];
    match entry {
        Entry::Local(Local { command, arguments, known, asked }) => {
            let keys = [("command", json!(command)), ("args", json!(arguments)), ("env_vars", json!(asked))];
            lines.extend(keys.map(|(key, value)| format!("{key} = {}", toml(value))));
            lines.extend(known.iter().map(|(name, value)| format!("env.{name} = {}", toml(json!(value)))));
        }
        Entry::Remote(url, token) => {
            lines.push(format!("url = {}", toml(url.as_str().into())));
            lines.extend(token.iter().map(|token| format!("bearer_token_env_var = \"{token}\"")));
        }
    }
    lines.join("\n")
}
