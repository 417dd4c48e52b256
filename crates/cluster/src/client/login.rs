//! The HTTP client, with credentials that have not expired.

use std::time::Duration;

use futures::lock::Mutex;
use k8s_openapi::jiff::Timestamp;
use kube::config::AuthInfo;
use kube::{Client, Config};
use secrecy::{ExposeSecret, SecretString};

use super::connector;
use super::kubeconfig::ClientConfig;
use super::oidc::Oidc;
use super::options::RENEWAL_MARGIN;
use super::plugin::Plugin;
use super::proxy::Proxy;
use crate::error::{Error, Result};

/// The kubelet replaces a pod's token file, so it is read again after this long.
const TOKEN_FILE_LIFE: Duration = Duration::from_secs(60);

/// Makes a new client whenever the credentials run out.
pub(super) struct Login {
    config: Config,
    proxy: Option<Proxy>,
    /// One lock for both, so that concurrent requests wait for one renewal.
    state: Mutex<(CredentialSource, Option<Current>)>,
}

/// Where credentials come from.
enum CredentialSource {
    /// They stand in the kubeconfig.
    Fixed,
    TokenFile {
        path: String,
        /// Stands in while the file cannot be read: the last token in it, or the kubeconfig's own.
        fallback: Option<SecretString>,
    },
    Plugin(Box<Plugin>),
    Oidc(Oidc),
}

struct Current {
    client: Client,
    expires: Option<Timestamp>,
}

impl Login {
    /// `limit` is how long a plugin or an OIDC provider may take.
    pub(super) async fn new(
        ClientConfig { mut config, proxy, user: origin }: ClientConfig,
        limit: Duration,
    ) -> Result<Self> {
        let user = &mut config.auth_info;
        if let Some(gcp) = user.auth_provider.as_mut().filter(|provider| provider.name == "gcp") {
            // kube-rs would take the command's whole output for the token, with its line break.
            gcp.config.entry("token-key".into()).or_insert_with(|| "{.access_token}".into());
            if let Some(token) = gcp.config.remove("id-token") {
                (user.token, user.auth_provider) = (Some(token.into()), None);
            }
        }
        let source = if let Some(plugin) = Plugin::take_from(user, limit) {
            CredentialSource::Plugin(Box::new(plugin))
        } else if let Some(oidc) = origin.and_then(|origin| Oidc::take_from(user, origin, limit)) {
            CredentialSource::Oidc(oidc)
        } else if let Some(path) = user.token_file.take() {
            CredentialSource::TokenFile { path, fallback: user.token.take() }
        } else {
            CredentialSource::Fixed
        };
        let login = Self { config, proxy, state: Mutex::new((source, None)) };
        login.client().await?;
        Ok(login)
    }

    pub(super) fn proxy(&self) -> Option<&Proxy> {
        self.proxy.as_ref()
    }

    pub(super) async fn client(&self) -> Result<Client> {
        let (source, current) = &mut *self.state.lock().await;
        let is_fresh =
            |current: &&Current| current.expires.is_none_or(|expires| Timestamp::now() + RENEWAL_MARGIN < expires);
        if let Some(current) = current.as_ref().filter(is_fresh) {
            return Ok(current.client.clone());
        }
        let mut config = self.config.clone();
        let expires = source.log_in(&mut config.auth_info).await?;
        config.auth_info.token = config.auth_info.token.as_ref().map(bearer_token).transpose()?;
        let client = connector::client(config, self.proxy())?;
        Ok(current.insert(Current { client, expires }).client.clone())
    }
}

impl CredentialSource {
    /// Gives `user` fresh credentials, and returns when they expire.
    async fn log_in(&mut self, user: &mut AuthInfo) -> Result<Option<Timestamp>> {
        match self {
            Self::Fixed => Ok(None),
            Self::Plugin(plugin) => plugin.log_in(user),
            Self::Oidc(oidc) => oidc.log_in(user).await.map(Some).map_err(Error::credentials),
            Self::TokenFile { path, fallback } => {
                let token = match std::fs::read_to_string(&*path) {
                    Ok(token) if token.trim().is_empty() => Err(format!("the token file {path} is empty")),
                    Ok(token) => Ok(token.into()),
                    Err(cause) => Err(format!("cannot read the token file {path}: {cause}")),
                };
                let token = token.or_else(|problem| fallback.clone().ok_or(problem)).map_err(Error::credentials)?;
                user.token = Some(fallback.insert(token).clone());
                Ok(Some(Timestamp::now() + TOKEN_FILE_LIFE))
            }
        }
    }
}

/// The token without the white space around it. kube-rs panics on one that cannot stand in a header.
fn bearer_token(token: &SecretString) -> Result<SecretString> {
    let token = token.expose_secret().trim();
    if token.chars().any(char::is_control) {
        return Err(Error::credentials("the token has a line break or another control character inside it"));
    }
    Ok(token.into())
}
