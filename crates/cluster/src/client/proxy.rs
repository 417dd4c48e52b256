//! Which proxy leads to a server. The rules are kubectl's, which are those of Go's `httpproxy` package.

use std::net::IpAddr;
use std::{env, fmt};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{HeaderValue, Uri};
use ipnet::IpNet;
use percent_encoding::percent_decode_str;

/// A proxy. It prints without its credentials.
#[derive(Clone)]
pub(super) struct Proxy {
    /// Has a port, and no credentials.
    pub(super) url: Uri,
    /// The user and the password.
    pub(super) credentials: Option<(String, String)>,
}

impl Proxy {
    /// The proxy that the environment names for `server`.
    pub(super) fn from_env(server: &Uri) -> Result<Option<Self>, String> {
        let is_https = server.scheme_str() == Some("https");
        let Some((name, url)) = variable(if is_https { "HTTPS_PROXY" } else { "HTTP_PROXY" }) else { return Ok(None) };
        let host = server.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
        let port = server.port_u16().unwrap_or(if is_https { 443 } else { 80 });
        let exceptions = variable("NO_PROXY").unwrap_or_default().1.to_lowercase();
        let is_local = host == "localhost" || address(&host).is_some_and(|address| address.is_loopback());
        if is_local || exceptions.split(',').any(|entry| matches(entry.trim(), &host, port)) {
            return Ok(None);
        }
        Self::parse(&url, &name).map(Some)
    }

    /// Reads the URL that `setting` holds. The error does not quote it, since it may hold a password.
    pub(super) fn parse(text: &str, setting: &str) -> Result<Self, String> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
        let scheme = scheme.to_ascii_lowercase();
        let default_port = match scheme.as_str() {
            "http" => 80,
            "https" => 443,
            "socks5" | "socks5h" => 1080,
            _ => return Err(format!("{setting} names a proxy that is not http, https, socks5 or socks5h")),
        };
        let (user_info, rest) = rest.rsplit_once('@').map_or((None, rest), |(user_info, rest)| (Some(user_info), rest));
        let (host, port) = host_and_port(rest.split('/').next().unwrap_or_default());
        let port = if port.is_empty() { Some(default_port) } else { port.parse::<u16>().ok() };
        let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
        let url = port.filter(|_| !host.is_empty()).and_then(|port| format!("{scheme}://{host}:{port}").parse().ok());
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let credentials = user_info.map(|both| both.split_once(':').unwrap_or((both, "")));
        Ok(Self {
            url: url.ok_or_else(|| format!("{setting} is not the URL of a proxy"))?,
            credentials: credentials.map(|(user, password)| (decoded(user), decoded(password))),
        })
    }

    pub(super) fn is_socks(&self) -> bool {
        self.url.scheme_str().is_some_and(|scheme| scheme.starts_with("socks"))
    }

    /// The value of `Proxy-Authorization`.
    pub(super) fn authorization(&self) -> Option<HeaderValue> {
        self.credentials.as_ref().and_then(|(user, password)| basic_authorization(user, password))
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.url.to_string().trim_end_matches('/'))
    }
}

pub(super) fn basic_authorization(user: &str, password: &str) -> Option<HeaderValue> {
    HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))).ok()
}

/// The cause of a failed connection, with the proxy that it went through.
pub(super) fn noted(cause: String, proxy: Option<&Proxy>) -> String {
    match proxy {
        Some(proxy) => format!("{cause} (through the proxy {proxy})"),
        None => cause,
    }
}

/// The name and value of the variable in upper case, or else in lower case. An empty one counts as unset.
fn variable(upper_case: &str) -> Option<(String, String)> {
    [upper_case.to_owned(), upper_case.to_lowercase()].into_iter().find_map(|name| {
        let value = env::var_os(&name).filter(|value| !value.is_empty())?;
        Some((name, value.to_string_lossy().into_owned()))
    })
}

fn address(host: &str) -> Option<IpAddr> {
    host.parse::<IpAddr>().ok().map(|address| address.to_canonical())
}

/// The port is empty where there is none. An IPv6 address has one only after its brackets.
fn host_and_port(text: &str) -> (&str, &str) {
    if let Some((host, rest)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        return (host, rest.trim_start_matches(':'));
    }
    text.split_once(':').filter(|(_, port)| !port.contains(':')).unwrap_or((text, ""))
}

/// Whether one entry of `NO_PROXY` covers a server.
fn matches(entry: &str, host: &str, port: u16) -> bool {
    if entry == "*" {
        return true;
    }
    if let Ok(network) = entry.parse::<IpNet>() {
        return address(host).is_some_and(|address| network.contains(&address));
    }
    let (name, only_port) = host_and_port(entry);
    if name.is_empty() || !(only_port.is_empty() || only_port == port.to_string()) {
        return false;
    }
    if address(host).is_some() {
        return address(host) == address(name);
    }
    match name.strip_prefix("*.").or_else(|| name.strip_prefix('.')) {
        Some(domain) => host.ends_with(&format!(".{domain}")),
        None => host == name || host.ends_with(&format!(".{name}")),
    }
}
