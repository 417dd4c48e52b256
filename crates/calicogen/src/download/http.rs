//! One GET request, tried again while that can help.

use std::env;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine;
use ureq::config::RedirectAuthHeaders;
use ureq::http::{Response, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::{Error, Limits, Observer, Progress, Url};

/// A server that asks for a longer pause than this is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub(super) fn get(url: &Url, limits: &Limits, observer: &Observer) -> Result<Vec<u8>, Error> {
    let deadline = Instant::now() + limits.total;
    let mut pause = limits.pause;
    let mut attempts = 1;
    let outcome = loop {
        let response = request(url, limits, deadline.saturating_duration_since(Instant::now()));
        let wait = response.as_ref().ok().and_then(retry_after).unwrap_or(pause);
        let in_time = wait <= LONGEST_PAUSE && Instant::now() + wait < deadline;
        match response.and_then(|response| receive(response, url, limits, observer)) {
            Err(error) if error.may_pass() && attempts < limits.attempts && in_time => {
                observer(Progress::Retrying(&error));
                std::thread::sleep(wait);
            }
            settled => break settled,
        }
        attempts += 1;
        pause = pause.saturating_mul(2);
    };
    observer(Progress::Finished(url));
    outcome
}

fn request(url: &Url, limits: &Limits, time_left: Duration) -> Result<Response<Body>, Error> {
    let mut request = agent(url, limits, time_left).get(url.target());
    if let Some(credentials) = url.credentials() {
        let encoded = base64::engine::general_purpose::STANDARD.encode(credentials);
        request = request.header(header::AUTHORIZATION, format!("Basic {encoded}"));
    }
    request.call().map_err(|error| connection_error(url, &error))
}

fn agent(url: &Url, limits: &Limits, time_left: Duration) -> Agent {
    #[allow(deprecated, reason = "the cluster client uses ring, and a second provider would leave it no default")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build();
    let mut config = Agent::config_builder()
        .tls_config(tls)
        .https_only(url.is_https())
        .http_status_as_error(false)
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .user_agent(concat!("calicogen/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(time_left))
        .timeout_connect(Some(limits.silence))
        .timeout_per_read(Some(limits.silence));
    if !wants_proxy(url) {
        config = config.proxy(None);
    }
    config.build().new_agent()
}

/// As in kubectl and helm, a proxy is for one scheme, and does not apply to this machine itself.
fn wants_proxy(url: &Url) -> bool {
    let is_set = |name: &str| [name, &name.to_uppercase()].iter().any(|name| env::var_os(name).is_some());
    !url.is_loopback() && (is_set("all_proxy") || is_set(if url.is_https() { "https_proxy" } else { "http_proxy" }))
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let seconds = response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds))
}

fn receive(response: Response<Body>, url: &Url, limits: &Limits, observer: &Observer) -> Result<Vec<u8>, Error> {
    let location = url.to_string();
    let status = response.status();
    if status.as_u16() != 200 {
        let reason = status.canonical_reason().unwrap_or("(an unknown status)");
        return Err(Error::Status { location, status: status.as_u16(), reason });
    }
    let total = response.body().content_length();
    let mut reader = response.into_body().into_reader();
    let mut bytes = Vec::new();
    let mut chunk = vec![0; 64 * 1024];
    loop {
        let received = bytes.len() as u64;
        if received.max(total.unwrap_or(0)) > limits.bytes {
            return Err(Error::TooLarge { location, limit: limits.bytes });
        }
        observer(Progress::Received { url, bytes: received, total });
        match reader.read(&mut chunk) {
            Ok(0) => break,
            Ok(count) => bytes.extend_from_slice(&chunk[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if is_hang_up(&error) => return Err(Error::Truncated { location, received, total }),
            Err(error) => return Err(connection_error(url, &ureq::Error::from(error))),
        }
    }
    if is_web_page(&bytes) {
        return Err(Error::WebPage { location });
    }
    Ok(bytes)
}

fn is_hang_up(error: &io::Error) -> bool {
    use io::ErrorKind::{ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), UnexpectedEof | ConnectionReset | ConnectionAborted)
}

/// Judged by content, because servers label YAML with every type there is, `text/html` included.
fn is_web_page(bytes: &[u8]) -> bool {
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    ["<!doctype html", "<html", "<head", "<body", "<!--", "<?xml"]
        .iter()
        .any(|opening| text.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening.as_bytes())))
}

/// Worded here, since several of the client's own messages quote a URL with its secrets.
fn connection_error(url: &Url, error: &ureq::Error) -> Error {
    use ureq::Error as Client;
    let (reason, passing) = match error {
        Client::Timeout(_) => ("the server did not answer in time".to_owned(), true),
        Client::HostNotFound => ("its host name does not resolve".to_owned(), false),
        Client::ConnectionFailed => ("no connection could be made".to_owned(), true),
        Client::Rustls(cause) => (tls_reason(cause), false),
        Client::Io(cause) => match cause.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>()) {
            Some(cause) => (tls_reason(cause), false),
            None => (cause.to_string(), is_hang_up(cause) || is_outage(cause)),
        },
        Client::RequireHttpsOnly(_) => ("it redirects from https to plain http".to_owned(), false),
        Client::TooManyRedirects | Client::RedirectFailed => ("its redirects lead nowhere".to_owned(), false),
        Client::InvalidProxyUrl => ("the proxy named in the environment is not a usable URL".to_owned(), false),
        Client::ConnectProxyFailed(answer) => (format!("the proxy refused the connection: {answer}"), false),
        _ => ("the server's answer is not valid HTTP".to_owned(), false),
    };
    Error::Connection { location: url.to_string(), reason, passing }
}

fn is_outage(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionRefused, HostUnreachable, TimedOut};
    matches!(error.kind(), BrokenPipe | ConnectionRefused | HostUnreachable | TimedOut)
}

fn tls_reason(error: &rustls::Error) -> String {
    match error {
        rustls::Error::InvalidCertificate(_) => format!("{error}; SSL_CERT_FILE names other roots to trust"),
        _ => format!("TLS failed: {error}"),
    }
}
