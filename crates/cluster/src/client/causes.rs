//! Short texts, free of credentials, for why a connection or a login failed.

use http::Uri;
use kube::client::AuthError;

use crate::error::Error;

pub(super) fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// The scheme, host and port of a URL, without a user or password.
pub(super) fn server_of(url: &Uri) -> Option<String> {
    Some(format!("{}://{}", url.scheme()?, url.authority()?.as_str().rsplit('@').next()?))
}

pub(super) fn first_line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().lines().next().unwrap_or("no reason given").chars().take(200).collect()
}

/// Why kube-rs cannot use the credentials.
pub(super) fn unusable(error: &kube::Error) -> Error {
    match error {
        // The library's own text has the command's standard output, which may hold a token.
        kube::Error::Auth(AuthError::AuthExecRun { cmd, out }) => {
            Error::credentials(format_args!("`{cmd}` failed ({})", out.status))
        }
        kube::Error::Auth(cause) => Error::credentials(cause),
        other => Error::credentials(root_cause(other)),
    }
}
