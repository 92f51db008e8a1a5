//! The flags of `--http`. They exist in every build, so that one without the transport can say what it lacks.

use std::num::NonZeroU16;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "HTTP options")]
pub struct HttpFlags {
    /// Serve Streamable HTTP at /mcp on this address, such as 127.0.0.1:8080, in place of stdio
    #[arg(long, value_name = "ADDR")]
    pub http: Option<String>,
    /// The address of /mcp as clients see it, such as https://mcp.example.com/mcp
    #[arg(long, value_name = "URL")]
    pub public_url: Option<String>,
    /// Accept only the access tokens of this OAuth issuer
    #[arg(long, value_name = "URL")]
    pub issuer: Option<String>,
    /// The `aud` that a token must have [default: the public URL]
    #[arg(long, value_name = "TEXT")]
    pub audience: Option<String>,
    /// Let a token with the first scope do what needs the second
    #[arg(long, value_name = "BROAD=NARROW", value_delimiter = ',')]
    pub scope_implies: Vec<String>,
    /// Accept these names in the Host header, beside loopback's and the public URL's
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub http_host: Vec<String>,
    /// Accept requests from web pages of these origins, such as https://app.example.com
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    pub http_origin: Vec<String>,
    /// The largest request, in MiB [default: 4]
    #[arg(long, value_name = "N")]
    pub max_request_mib: Option<NonZeroU16>,
}

impl HttpFlags {
    pub(super) fn or(self, other: Self) -> Self {
        let either = |first: Vec<String>, second| if first.is_empty() { second } else { first };
        Self {
            http: self.http.or(other.http),
            public_url: self.public_url.or(other.public_url),
            issuer: self.issuer.or(other.issuer),
            audience: self.audience.or(other.audience),
            scope_implies: either(self.scope_implies, other.scope_implies),
            http_host: either(self.http_host, other.http_host),
            http_origin: either(self.http_origin, other.http_origin),
            max_request_mib: self.max_request_mib.or(other.max_request_mib),
        }
    }
}
