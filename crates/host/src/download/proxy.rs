//! Which proxy a download goes through. The rules are curl's, with the exceptions that the functions name.

use std::env;
use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, NextTimeout, Transport};

use super::location::Url;

/// The proxy for `url`. Unlike curl, but like kubectl and helm, none is used for this machine itself.
pub(super) fn for_url(url: &Url) -> Result<Option<Proxy>, String> {
    // curl passes over `HTTP_PROXY` for the sake of CGI programs. Here it comes last, rather than being bypassed.
    let names: &[&str] = if url.is_https() {
        &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
    } else {
        &["http_proxy", "all_proxy", "ALL_PROXY", "HTTP_PROXY"]
    };
    let Some((name, value)) = first_set(names) else { return Ok(None) };
    let exceptions = first_set(&["no_proxy", "NO_PROXY"]).unwrap_or_default().1.to_ascii_lowercase();
    let host = url.host();
    if url.is_loopback() || exceptions.split([',', ' ', '\t']).any(|entry| matches(entry, host)) {
        return Ok(None);
    }
    let value = if value.contains("://") { value } else { format!("http://{value}") };
    // The value may hold a password.
    let unusable = |_| format!("{name} is not the URL of an http, https, socks4, socks4a, socks5 or socks5h proxy");
    Proxy::new(value.trim()).map(Some).map_err(unusable)
}

/// The variables to add for a program in Go, such as helm, which would pass over `all_proxy` and connect directly.
pub fn variables_for_tools() -> Vec<(&'static str, String)> {
    let Some((_, general)) = first_set(&["all_proxy", "ALL_PROXY"]) else { return Vec::new() };
    let schemes = [["https_proxy", "HTTPS_PROXY"], ["http_proxy", "HTTP_PROXY"]];
    schemes.iter().filter(|names| first_set(*names).is_none()).map(|names| (names[0], general.clone())).collect()
}

/// The name and value of the first of these variables that is not empty.
fn first_set<'a>(names: &[&'a str]) -> Option<(&'a str, String)> {
    let value = |name| env::var_os(name).filter(|value| !value.is_empty());
    names.iter().find_map(|name| Some((*name, value(name)?.to_string_lossy().into_owned())))
}

/// Whether one entry of `no_proxy` covers a host. Beyond curl's forms, it takes `*.example.org`, `10.*` and `10.`.
fn matches(entry: &str, host: &str) -> bool {
    if let Some(end) = entry.strip_prefix('*') {
        return host.ends_with(end);
    }
    if let Some(start) = entry.strip_suffix('*') {
        return host.starts_with(start);
    }
    if let Ok(address) = host.parse::<IpAddr>() {
        return entry.trim_matches(['[', ']']).parse() == Ok(address)
            || entry.parse::<IpNet>().is_ok_and(|network| network.contains(&address))
            || (entry.ends_with('.') && host.starts_with(entry));
    }
    let (domain, host) = (entry.trim_matches('.'), host.trim_end_matches('.'));
    !domain.is_empty() && (host == domain || host.ends_with(&format!(".{domain}")))
}

/// Puts a server's origin before the path of a GET request, which is how a proxy is asked for plain HTTP.
///
/// The client would ask for a tunnel, and proxies such as Squid give those only to port 443.
#[derive(Debug)]
pub(super) struct WholeUrl {
    pub(super) origin: String,
}

impl<In: Transport> Connector<In> for WholeUrl {
    type Out = ToProxy<In>;

    fn connect(&self, _: &ConnectionDetails<'_>, chained: Option<In>) -> Result<Option<Self::Out>, ureq::Error> {
        Ok(chained.map(|inner| ToProxy { inner, origin: Some(self.origin.clone()) }))
    }
}

/// A connection for one request.
#[derive(Debug)]
pub(super) struct ToProxy<T> {
    inner: T,
    /// Until it has been sent.
    origin: Option<String>,
}

impl<T: Transport> Transport for ToProxy<T> {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.inner.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        let Some(origin) = self.origin.take() else { return self.inner.transmit_output(amount, timeout) };
        let output = self.inner.buffers().output();
        let (method, rest) = output[..amount].split_at("GET ".len().min(amount));
        for part in [method, origin.as_bytes(), rest].concat().chunks(output.len()) {
            self.inner.buffers().output()[..part.len()].copy_from_slice(part);
            self.inner.transmit_output(part.len(), timeout)?;
        }
        Ok(())
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.inner.await_input(timeout)
    }

    fn is_open(&mut self) -> bool {
        self.inner.is_open()
    }

    fn is_tls(&self) -> bool {
        self.inner.is_tls()
    }
}
