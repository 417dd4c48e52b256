//! Runs a kubeconfig's exec plugin. kube-rs would run it three times for each client, and wait for it for ever.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use calicogen_core::yaml;
use calicogen_host::process::{self, Stderr};
use k8s_openapi::jiff::Timestamp;
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use serde_json::json;

use super::causes::first_line;
use crate::error::{Error, Result};

/// A program that prints credentials.
pub(super) struct Plugin {
    config: ExecConfig,
    limit: Duration,
}

impl Plugin {
    /// Takes the plugin out of `user`, unless it has other credentials: kubectl does not run it then. It may run for `limit`.
    pub(super) fn take_from(user: &mut AuthInfo, limit: Duration) -> Option<Self> {
        let has_certificate = user.client_certificate.is_some() || user.client_certificate_data.is_some();
        let has_key = user.client_key.is_some() || user.client_key_data.is_some();
        let has_others = user.auth_provider.is_some()
            || user.token.is_some()
            || user.token_file.is_some()
            || (has_certificate && has_key)
            || (user.username.is_some() && user.password.is_some());
        user.exec.take().filter(|_| !has_others).map(|config| Self { config, limit })
    }

    /// Gives `user` fresh credentials, and returns when they expire.
    pub(super) fn log_in(&self, user: &mut AuthInfo) -> Result<Option<Timestamp>> {
        let printed = self.output()?;
        // The reader's own message would quote the output, which may hold a token.
        let answer = yaml::read_values("the plugin's output", printed).unwrap_or_default().pop().unwrap_or_default();
        let field = |name: &str| answer["status"][name].as_str().filter(|value| !value.is_empty());
        let (identity, token) = (field("clientCertificateData").zip(field("clientKeyData")), field("token"));
        if identity.is_none() && token.is_none() {
            return Err(self.problem("printed no ExecCredential with a token or a certificate"));
        }
        if let Some((certificate, key)) = identity {
            user.client_certificate_data = Some(BASE64_STANDARD.encode(certificate));
            user.client_key_data = Some(BASE64_STANDARD.encode(key).into());
        }
        user.token = token.map(Into::into);
        let expires = field("expirationTimestamp").map(str::parse::<Timestamp>).transpose();
        expires.map_err(|_| self.problem("printed an `expirationTimestamp` that is no time"))
    }

    fn output(&self) -> Result<Vec<u8>> {
        let hint = self.config.install_hint.as_ref().map(|hint| format!("; {}", first_line(hint.as_bytes())));
        // On a terminal, someone may have to read a prompt.
        let stderr = if io::stderr().is_terminal() { Stderr::Inherit } else { Stderr::Capture };
        let ended = process::run(self.command(), self.limit, stderr)
            .map_err(|cause| self.problem(&format!("does not start: {cause}{}", hint.unwrap_or_default())))?;
        let problem = match ended.status {
            Some(status) if status.success() => return Ok(ended.stdout),
            Some(status) => format!("failed ({status})"),
            None => format!("did not finish in {} s", self.limit.as_secs()),
        };
        let said = if ended.stderr.is_empty() { String::new() } else { format!(": {}", first_line(&ended.stderr)) };
        Err(self.problem(&format!("{problem}{said}")))
    }

    fn command(&self) -> Command {
        let ExecConfig { api_version, args, env, interactive_mode, cluster, .. } = &self.config;
        let interactive = *interactive_mode != Some(ExecInteractiveMode::Never) && io::stdin().is_terminal();
        let mut request =
            json!({"apiVersion": api_version, "kind": "ExecCredential", "spec": {"interactive": interactive}});
        if self.config.provide_cluster_info {
            request["spec"]["cluster"] = serde_json::to_value(cluster).unwrap_or_default();
        }
        let mut command = Command::new(self.program());
        command
            .args(args.iter().flatten())
            .envs(env.iter().flatten().filter_map(name_and_value))
            .env("KUBERNETES_EXEC_INFO", request.to_string())
            .stdin(if interactive { Stdio::inherit() } else { Stdio::null() });
        command
    }

    fn program(&self) -> &str {
        self.config.command.as_deref().unwrap_or_default()
    }

    /// Names the program alone, since its arguments may hold a secret.
    fn problem(&self, what: &str) -> Error {
        Error::credentials(format_args!("the plugin `{}` {what}", self.program()))
    }
}

fn name_and_value(variable: &HashMap<String, String>) -> Option<(&str, &str)> {
    Some((variable.get("name")?, variable.get("value").map_or("", String::as_str)))
}
