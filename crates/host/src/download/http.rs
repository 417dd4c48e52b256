//! One GET request, tried again while that can help.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine;
use ureq::ProxyProtocol::{Http, Https};
use ureq::config::ConfigBuilder;
use ureq::http::{Response, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, DefaultConnector};
use ureq::{Agent, Body, Proxy};

use super::error::Error;
use super::location::Url;
use super::proxy::{self, WholeUrl};

/// A server that asks for a longer pause than this is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 10;

/// The bounds on one download.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The largest file accepted.
    pub bytes: u64,
    /// How long the server may stay silent, whether while connecting or while sending.
    pub silence: Duration,
    /// How long all attempts together may take.
    pub total: Duration,
    /// How often a download is tried while it fails in ways that may pass.
    pub attempts: u32,
    /// The pause before the second attempt. It doubles after that.
    pub pause: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            bytes: 1 << 30,
            silence: Duration::from_secs(15),
            total: Duration::from_secs(600),
            attempts: 3,
            pause: Duration::from_millis(500),
        }
    }
}

/// What a download is doing, for a progress display.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// More of a file has arrived.
    Received {
        /// The URL that is being downloaded.
        url: &'a Url,
        /// The bytes so far.
        bytes: u64,
        /// The whole size, if the server gave it.
        total: Option<u64>,
    },
    /// An attempt failed, and another follows.
    Retrying(&'a Error),
    /// The download has ended, well or not.
    Finished(&'a Url),
}

pub(super) type Observer = Box<dyn Fn(Progress<'_>) + Send + Sync>;

pub(super) fn get(url: &Url, limits: &Limits, observer: &Observer) -> Result<Vec<u8>, Error> {
    let deadline = Instant::now() + limits.total;
    let mut pause = limits.pause;
    let mut attempts = 1;
    let outcome = loop {
        let response = request(url, limits, deadline);
        let wait = response.as_ref().ok().and_then(retry_after).unwrap_or(pause);
        let in_time = wait <= LONGEST_PAUSE && Instant::now() + wait < deadline;
        match response.and_then(|response| receive(response, url, limits, observer)) {
            Err(error) if error.is_transient() && attempts < limits.attempts && in_time => {
                observer(Progress::Retrying(&error));
                std::thread::sleep(wait);
            }
            result => break result,
        }
        attempts += 1;
        pause = pause.saturating_mul(2);
    };
    observer(Progress::Finished(url));
    outcome
}

/// Follows redirects itself, since each host may have another proxy.
fn request(url: &Url, limits: &Limits, deadline: Instant) -> Result<Response<Body>, Error> {
    let permanent =
        |reason: &str| Error::Connection { location: url.to_string(), reason: reason.into(), passing: false };
    let mut target = url.clone();
    for _ in 0..=MOST_REDIRECTS {
        let proxy = proxy::for_url(&target).map_err(|reason| permanent(&reason))?;
        let config = config(limits, deadline.saturating_duration_since(Instant::now()));
        let response = send(&target, proxy.as_ref(), config).map_err(|error| {
            let (mut reason, passing) = diagnose(&error);
            reason.extend(proxy.map(|proxy| format!(" (through the proxy {}:{})", proxy.host(), proxy.port())));
            Error::Connection { location: url.to_string(), reason, passing }
        })?;
        let link = response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection());
        let Some(link) = link else { return Ok(response) };
        let Some(next) = target.redirected(&String::from_utf8_lossy(link.as_bytes())) else { break };
        if url.is_https() && !next.is_https() {
            return Err(permanent("it redirects from https to plain http"));
        }
        target = next;
    }
    Err(permanent("its redirects lead nowhere"))
}

fn send(url: &Url, proxy: Option<&Proxy>, config: ConfigBuilder<AgentScope>) -> Result<Response<Body>, ureq::Error> {
    let basic = |credentials: &[u8]| format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(credentials));
    let forwards = |proxy: &&Proxy| !url.is_https() && matches!(proxy.protocol(), Http | Https);
    let mut request = match proxy.filter(forwards) {
        None => config.proxy(proxy.cloned()).build().new_agent().get(url.target()),
        Some(proxy) => {
            let connector = DefaultConnector::new().chain(WholeUrl { origin: format!("http://{}", url.authority()) });
            let agent = Agent::with_parts(config.proxy(None).build(), connector, DefaultResolver::default());
            let scheme = if proxy.protocol() == Https { "https" } else { "http" };
            let target = format!("{scheme}://{}:{}{}", proxy.host(), proxy.port(), url.path_and_query());
            let request = agent.get(target).header(header::HOST, url.authority());
            match proxy.username().map(|user| format!("{user}:{}", proxy.password().unwrap_or_default())) {
                Some(credentials) => request.header(header::PROXY_AUTHORIZATION, basic(credentials.as_bytes())),
                None => request,
            }
        }
    };
    if let Some(credentials) = url.credentials() {
        request = request.header(header::AUTHORIZATION, basic(&credentials));
    }
    request.call()
}

fn config(limits: &Limits, time_left: Duration) -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "the cluster client uses ring too, and one provider is enough to ship")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("calicogen/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(time_left))
        .timeout_connect(Some(limits.silence))
        .timeout_per_read(Some(limits.silence))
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
            Err(error) => {
                let (reason, passing) = diagnose(&error.into());
                return Err(Error::Connection { location, reason, passing });
            }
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

/// The reason for a failure, and whether it may pass. Several of the client's own messages quote a URL with its secrets.
fn diagnose(error: &ureq::Error) -> (String, bool) {
    use ureq::Error as Client;
    match error {
        Client::Timeout(_) => ("the server did not answer in time".to_owned(), true),
        Client::HostNotFound => ("its host name does not resolve".to_owned(), false),
        Client::ConnectionFailed => ("no connection could be made".to_owned(), true),
        Client::Rustls(cause) => (tls_reason(cause), false),
        Client::Io(cause) => match cause.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>()) {
            Some(cause) => (tls_reason(cause), false),
            None => (cause.to_string(), is_hang_up(cause) || is_outage(cause)),
        },
        Client::ConnectProxyFailed(answer) => (format!("the proxy refused the connection: {answer}"), false),
        _ => ("the server's answer is not valid HTTP".to_owned(), false),
    }
}

fn is_outage(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionRefused, HostUnreachable, TimedOut};
    matches!(error.kind(), BrokenPipe | ConnectionRefused | HostUnreachable | TimedOut)
}

fn tls_reason(error: &rustls::Error) -> String {
    use rustls::CertificateError::{
        UnsupportedSignatureAlgorithmContext, UnsupportedSignatureAlgorithmForPublicKeyContext,
    };
    match error {
        rustls::Error::AlertReceived(rustls::AlertDescription::HandshakeFailure)
        | rustls::Error::InvalidCertificate(
            UnsupportedSignatureAlgorithmContext { .. } | UnsupportedSignatureAlgorithmForPublicKeyContext { .. },
        ) => format!(
            "TLS failed: {error}; if the server's certificate or its authority has a P-521 key, calicogen's TLS \
             library cannot verify it"
        ),
        rustls::Error::InvalidCertificate(_) => format!("{error}; SSL_CERT_FILE names other roots to trust"),
        _ => format!("TLS failed: {error}"),
    }
}
