//! The HTTP client for one server: TCP, then a proxy if there is one, then TLS.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use http::Uri;
use http::header::PROXY_AUTHORIZATION;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{Body, ConfigExt};
use kube::{Client, Config};
use rustls::pki_types::ServerName;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Service, ServiceBuilder, ServiceExt};

use super::causes::unusable;
use super::proxy::Proxy;
use super::tls;
use crate::error::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client for the server of `config`. It connects on its first request.
pub(super) fn client(mut config: Config, proxy: Option<&Proxy>) -> Result<Client> {
    let is_https = |url: &Uri| url.scheme_str() == Some("https");
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));

    // Plain HTTP must work on a machine that has no certificate authorities.
    let needs_tls = is_https(&config.cluster_url) || proxy.is_some_and(|proxy| is_https(&proxy.url));
    config.accept_invalid_certs |= !needs_tls;
    let tls = tls::client_config(&config).map_err(Error::credentials)?;
    let name = config.tls_server_name.clone().map(ServerName::try_from).transpose();
    let name = name.map_err(|_| Error::credentials("`tls-server-name` is not a host name"))?;
    // As in kubectl, an https proxy is held to the same TLS settings as the server.
    let secure = || {
        let builder = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http();
        match name.clone() {
            Some(name) => builder.with_server_name_resolver(FixedServerNameResolver::new(name)).enable_http1(),
            None => builder.enable_http1(),
        }
    };

    let connector = match proxy {
        None => boxed(secure().wrap_connector(tcp), false),
        Some(proxy) if proxy.is_socks() => {
            let mut socks = SocksV5::new(proxy.url.clone(), tcp);
            if let Some((user, password)) = proxy.credentials.clone() {
                socks = socks.with_auth(user, password);
            }
            boxed(secure().wrap_connector(socks), false)
        }
        Some(proxy) if is_https(&config.cluster_url) => {
            let mut tunnel = Tunnel::new(proxy.url.clone(), secure().wrap_connector(tcp));
            if let Some(authorization) = proxy.authorization() {
                tunnel = tunnel.with_auth(authorization);
            }
            boxed(secure().wrap_connector(tunnel), false)
        }
        Some(proxy) => {
            config.headers.extend(proxy.authorization().map(|value| (PROXY_AUTHORIZATION, value)));
            let url = proxy.url.clone();
            boxed(secure().wrap_connector(tcp).map_request(move |_: Uri| url.clone()), true)
        }
    };
    let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .build::<_, Body>(connector);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer().map_err(|error| unusable(&error))?)
        .layer(config.extra_headers_layer().map_err(|error| unusable(&error))?)
        .map_err(BoxError::from)
        .service(http);
    Ok(Client::new(service, "default"))
}

/// Gives every kind of connection one type, so that the HTTP client is compiled once and not for each.
fn boxed<S>(connector: S, is_forwarded: bool) -> BoxCloneSyncService<Uri, Stream, BoxError>
where
    S: Service<Uri, Response: Io + 'static, Error = BoxError, Future: Send + 'static> + Clone + Send + Sync + 'static,
{
    BoxCloneSyncService::new(connector.map_response(move |io| Stream { io: Box::new(io), is_forwarded }))
}

trait Io: Read + Write + Send + Unpin {}

impl<T: Read + Write + Send + Unpin> Io for T {}

struct Stream {
    io: Box<dyn Io>,
    /// Whether it leads to a proxy that forwards plain HTTP, so that each request must name its whole URL.
    is_forwarded: bool,
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.is_forwarded)
    }
}

impl Read for Stream {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: ReadBufCursor<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_read(cx, buffer)
    }
}

impl Write for Stream {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
