//! URLs without their secrets. This works on the text, since a URL that does not parse must be shown too.

/// A URL of any scheme without its user and password. Text without a scheme stays as it is.
pub fn strip_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let authority = rest.split(['/', '?']).next().unwrap_or_default();
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

/// A URL of any scheme without its user, password and query, any of which may be a secret.
pub fn strip_url(url: &str) -> String {
    let mut url = strip_credentials(url);
    if let Some((scheme, rest)) = url.split_once("://") {
        let port = rest.split(['/', '?']).next().and_then(|authority| Some(authority.rsplit_once(':')?.1));
        // A password with a bare `/` or `?` in it looks like a bad port, and reaches as far as the last `@`.
        if port.is_some_and(|port| !port.ends_with(']') && port.parse::<u16>().is_err()) {
            url = format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or_default());
        }
    }
    url.split('?').next().unwrap_or_default().to_owned()
}

/// Whether a line has a URL with credentials or a query, or `user:password@host` without a scheme.
pub(super) fn has_secret_url(line: &str) -> bool {
    let has_password = |word: &str| {
        word.split_once('@').is_some_and(|(user, host)| user.contains(':') && !host.starts_with("sha256:"))
    };
    line.split_once("://").is_some_and(|(_, rest)| rest.contains(['@', '?'])) || line.split(' ').any(has_password)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_all_that_may_be_secret_and_no_more() {
        for (url, shown) in [
            ("https://me:pw@a.org:8443/b?token=pw", "https://a.org:8443/b"),
            ("https://me:p/w?@a.org/b", "https://a.org/b"),
            ("oci://[::1]/b@sha256:00", "oci://[::1]/b@sha256:00"),
            ("git@a.org:b.git", "git@a.org:b.git"),
        ] {
            assert_eq!(strip_url(url), shown);
        }
    }

    #[test]
    fn an_image_digest_or_an_email_address_is_no_secret() {
        assert!(["url: https://pw@a.org", "url: https://a.org?pw", "url: me:pw@a.org"].into_iter().all(has_secret_url));
        assert!(!["url: https://a.org", "image: a:v1@sha256:00", "by: me@a.org"].into_iter().any(has_secret_url));
    }
}
