//! The `oidc` auth provider. Like kubectl, it saves renewed tokens, since a refresh token may be good for one use.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use calicogen_core::yaml;
use calicogen_host::files::{self, Access};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Request, Uri};
use k8s_openapi::jiff::Timestamp;
use kube::Config;
use kube::config::AuthInfo;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::causes::{first_line, root_cause, server_of};
use super::kubeconfig::UserOrigin;
use super::options::RENEWAL_MARGIN;
use super::proxy::{self, Proxy};
use super::{connector, tls};

const ID_TOKEN: &str = "id-token";
const REFRESH_TOKEN: &str = "refresh-token";
const FORM: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// A user's `auth-provider.config`, and where it is kept.
pub(super) struct Oidc {
    settings: HashMap<String, String>,
    origin: UserOrigin,
    limit: Duration,
}

impl Oidc {
    /// Takes the provider out of `user`, if it is this one. Each request to the issuer may take `limit`.
    pub(super) fn take_from(user: &mut AuthInfo, origin: UserOrigin, limit: Duration) -> Option<Self> {
        let provider = user.auth_provider.take_if(|provider| provider.name == "oidc")?;
        Some(Self { settings: provider.config, origin, limit })
    }

    /// Gives `user` an ID token, and returns when it expires.
    pub(super) async fn log_in(&mut self, user: &mut AuthInfo) -> Result<Timestamp, String> {
        if !self.is_fresh() {
            self.renew().await?;
        }
        user.token = Some(self.setting(ID_TOKEN)?.into());
        self.expiry().ok_or_else(|| "the OIDC issuer gave an ID token that is no JWT with an expiry".to_owned())
    }

    fn setting(&self, name: &str) -> Result<&str, String> {
        let missing = || format!("the OIDC ID token is missing or has expired, and there is no `{name}` to renew it");
        self.settings.get(name).map(|value| value.trim()).ok_or_else(missing)
    }

    fn expiry(&self) -> Option<Timestamp> {
        let payload = self.setting(ID_TOKEN).ok()?.split('.').nth(1)?.trim_end_matches('=');
        let claims: Value = serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()?;
        Timestamp::from_second(claims["exp"].as_f64()? as i64).ok()
    }

    fn is_fresh(&self) -> bool {
        self.expiry().is_some_and(|expires| Timestamp::now() + RENEWAL_MARGIN < expires)
    }

    async fn renew(&mut self) -> Result<(), String> {
        let file = self.origin.file.canonicalize().unwrap_or_else(|_| self.origin.file.clone());
        // Runs take turns, and each looks first whether another, or kubectl, has renewed the tokens meanwhile.
        let _turn = file.parent().and_then(|folder| File::open(folder).ok()).filter(|folder| folder.lock().is_ok());
        let mut documents = documents_of(&file).unwrap_or_default();
        if let Some(stored) = provider_settings(&mut documents, &self.origin.name) {
            for name in [ID_TOKEN, REFRESH_TOKEN] {
                let token = stored[name].as_str().filter(|token| !token.is_empty());
                self.settings.extend(token.map(|token| (name.to_owned(), token.to_owned())));
            }
        }
        if self.is_fresh() {
            return Ok(());
        }

        let answer = self.refresh().await?;
        let given = |field: &str| answer[field].as_str().filter(|token| !token.is_empty());
        let rotated = given("refresh_token").filter(|token| self.setting(REFRESH_TOKEN) != Ok(token));
        let tokens = [(ID_TOKEN, given("id_token")), (REFRESH_TOKEN, rotated)];
        let tokens: Vec<_> = tokens.into_iter().filter_map(|(name, token)| Some((name, token?))).collect();
        self.settings.extend(tokens.iter().map(|(name, token)| ((*name).to_owned(), (*token).to_owned())));
        match save(&file, &self.origin.name, &tokens) {
            // While the stored refresh token stays good, a read-only kubeconfig loses nothing.
            Err(cause) if rotated.is_some() => Err(format!(
                "the OIDC issuer replaced the refresh token, and the new one cannot be saved in {}: {cause}",
                self.origin.file.display()
            )),
            _ => given("id_token").map(drop).ok_or_else(|| "the OIDC issuer's answer has no `id_token`".to_owned()),
        }
    }

    /// The issuer's answer to the refresh token.
    async fn refresh(&self) -> Result<Value, String> {
        let (token, id) = (self.setting(REFRESH_TOKEN)?, self.setting("client-id")?);
        let issuer = self.setting("idp-issuer-url")?.trim_end_matches('/');
        let discovery = Request::get(format!("{issuer}/.well-known/openid-configuration")).body(Vec::new());
        let metadata = self.send(discovery).await??;
        let endpoint = metadata["token_endpoint"].as_str().ok_or("the OIDC issuer names no `token_endpoint`")?;

        let encoded = |text: &str| utf8_percent_encode(text, FORM).to_string();
        let (id, secret) = (encoded(id), encoded(self.setting("client-secret").unwrap_or_default()));
        let post = || Request::post(endpoint).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let mut form = format!("grant_type=refresh_token&refresh_token={}", encoded(token));
        // Issuers take the client's credentials in a header or in the form. kubectl tries both, in this order.
        if let Some(authorization) = proxy::basic_authorization(&id, &secret)
            && let Ok(answer) = self.send(post().header(AUTHORIZATION, authorization).body(form.clone().into())).await?
        {
            return Ok(answer);
        }
        form += &format!("&client_id={id}");
        if !secret.is_empty() {
            form += &format!("&client_secret={secret}");
        }
        self.send(post().body(form.into())).await?
    }

    /// The outer error means that no answer came, and the inner one that the answer was a refusal.
    async fn send(&self, request: http::Result<Request<Vec<u8>>>) -> Result<Result<Value, String>, String> {
        let no_url = || "the OIDC issuer's address is not a URL".to_owned();
        let request = request.map_err(|_| no_url())?;
        let server = server_of(request.uri()).ok_or_else(no_url)?;
        let url: Uri = server.parse().map_err(|_| no_url())?;
        let proxy = Proxy::from_env(&url)?;
        let mut config = Config::new(url);
        config.root_cert = self.roots()?;
        let client = connector::client(config, proxy.as_ref()).map_err(|error| error.to_string())?;

        let exchange = async {
            let (head, body) = client.send(request.map(Into::into)).await?.into_parts();
            kube::Result::Ok((head.status, body.collect_bytes().await?))
        };
        let unreachable =
            |cause| format!("cannot reach the OIDC issuer at {server}: {}", proxy::noted(cause, proxy.as_ref()));
        let (status, body) = tokio::time::timeout(self.limit, exchange)
            .await
            .map_err(|_| unreachable(format!("no answer in {} s", self.limit.as_secs())))?
            .map_err(|error: kube::Error| unreachable(tls::explain(root_cause(&error))))?;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        if status.is_success() {
            return Ok(Ok(answer));
        }
        // The error's code is one of a few words. Its description may quote the token.
        let code = answer["error"].as_str().map(|code| format!(" ({})", first_line(code.as_bytes())));
        Ok(Err(format!("the OIDC issuer at {server} answered {status}{}; log in again", code.unwrap_or_default())))
    }

    fn roots(&self) -> Result<Option<Vec<Vec<u8>>>, String> {
        const KEY: &str = "idp-certificate-authority";
        let pem = tls::pem(KEY, self.setting(&format!("{KEY}-data")).ok(), self.setting(KEY).ok())?;
        pem.as_deref().map(tls::roots).transpose()
    }
}

/// A pipe, as a shell's `<(...)` gives, cannot be read a second time.
fn documents_of(file: &Path) -> io::Result<Vec<Value>> {
    if !file.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    yaml::read_values("", fs::read(file)?).map_err(|_| io::Error::other("it is not valid YAML"))
}

fn provider_settings<'a>(documents: &'a mut [Value], user: &str) -> Option<&'a mut Value> {
    let mut users = documents.iter_mut().filter_map(|document| document.get_mut("users")?.as_array_mut()).flatten();
    let entry = users.find(|entry| entry["name"] == user)?;
    entry.pointer_mut("/user/auth-provider/config").filter(|settings| settings.is_object())
}

/// Replaces only the tokens' text where that is enough, so that comments stay. Otherwise the file is written anew.
fn save(file: &Path, user: &str, tokens: &[(&str, &str)]) -> io::Result<()> {
    let mut documents = documents_of(file)?;
    let settings = provider_settings(&mut documents, user).ok_or_else(|| io::Error::other("the user is gone"))?;
    let mut text = fs::read_to_string(file).unwrap_or_default();
    for (name, token) in tokens {
        if let Some(old) = settings[name].as_str().filter(|old| !old.is_empty()) {
            text = text.replacen(old, token, 1);
        }
        settings[name] = (*token).into();
    }
    if !yaml::read_values("", text.clone().into()).is_ok_and(|edited| edited == documents) {
        text = yaml::write_stream(&documents);
    }
    // A file that is mounted into a container, or lies in another user's folder, can only be written in place.
    files::replace(file, text.as_bytes(), Access::InheritedOrFail).or_else(|_| {
        let mut open = File::options().write(true).open(file)?;
        open.write_all(text.as_bytes())?;
        open.set_len(text.len() as u64)
    })
}
