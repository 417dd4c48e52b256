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
use hyper_util::client::legacy::connect::{Connect, Connected, Connection, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{Body, ConfigExt};
use kube::{Client, Config};
use rustls::pki_types::ServerName;
use tower::{BoxError, ServiceBuilder, ServiceExt};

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

    match proxy {
        None => over(secure().wrap_connector(tcp), &config),
        Some(proxy) if proxy.is_socks() => {
            let mut socks = SocksV5::new(proxy.url.clone(), tcp);
            if let Some((user, password)) = proxy.credentials.clone() {
                socks = socks.with_auth(user, password);
            }
            over(secure().wrap_connector(socks), &config)
        }
        Some(proxy) if is_https(&config.cluster_url) => {
            let mut tunnel = Tunnel::new(proxy.url.clone(), secure().wrap_connector(tcp));
            if let Some(authorization) = proxy.authorization() {
                tunnel = tunnel.with_auth(authorization);
            }
            over(secure().wrap_connector(tunnel), &config)
        }
        Some(proxy) => {
            config.headers.extend(proxy.authorization().map(|value| (PROXY_AUTHORIZATION, value)));
            let url = proxy.url.clone();
            over(secure().wrap_connector(tcp).map_request(move |_: Uri| url.clone()).map_response(ToProxy), &config)
        }
    }
}

fn over(connector: impl Connect + Clone + Send + Sync + 'static, config: &Config) -> Result<Client> {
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

/// A connection to a proxy that forwards plain HTTP, on which each request names its whole URL.
struct ToProxy<T>(T);

impl<T: Connection> Connection for ToProxy<T> {
    fn connected(&self) -> Connected {
        self.0.connected().proxy(true)
    }
}

impl<T: Read + Unpin> Read for ToProxy<T> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: ReadBufCursor<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(cx, buffer)
    }
}

impl<T: Write + Unpin> Write for ToProxy<T> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}
