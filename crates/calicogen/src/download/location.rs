//! Where a file is.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use percent_encoding::percent_decode_str;

use super::Error;

/// A URL or a local path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// An `http` or `https` URL.
    Url(Url),
    /// A file or folder on this machine.
    Path(PathBuf),
}

impl Location {
    /// Reads `http://`, `https://` and `file://` as URLs, and text without a scheme as a path.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let Some((scheme, rest)) = text.split_once("://") else {
            return Ok(Self::Path(text.into()));
        };
        if scheme.eq_ignore_ascii_case("file") {
            return Ok(Self::Path(percent_decode_str(rest).decode_utf8_lossy().into_owned().into()));
        }
        let url = Url::split(scheme, rest);
        match url.fault() {
            Some(reason) => Err(Error::InvalidUrl { location: redact_whole(scheme, rest), reason }),
            None => Ok(Self::Url(url)),
        }
    }

    /// The place `relative` below this one. A URL keeps its credentials and query.
    pub fn join(&self, relative: &str) -> Self {
        match self {
            Self::Path(path) => Self::Path(path.join(relative)),
            Self::Url(url) => {
                Self::Url(Url { path: format!("{}/{relative}", url.path.trim_end_matches('/')), ..url.clone() })
            }
        }
    }

    /// Takes a relative path to start at `folder`.
    pub fn relative_to(self, folder: &Path) -> Self {
        match self {
            Self::Path(path) => Self::Path(folder.join(path)),
            url => url,
        }
    }
}

impl FromStr for Location {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(url) => url.fmt(f),
            Self::Path(path) => path.display().fmt(f),
        }
    }
}

/// An `http` or `https` URL. It prints without its user, password and query, any of which may be a secret.
#[derive(Clone, PartialEq, Eq)]
pub struct Url {
    scheme: String,
    credentials: Option<String>,
    authority: String,
    path: String,
    query: Option<String>,
}

impl Url {
    fn split(scheme: &str, rest: &str) -> Self {
        let rest = rest.split('#').next().unwrap_or(rest);
        let (rest, query) = rest.split_once('?').map_or((rest, None), |(rest, query)| (rest, Some(query)));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (credentials, authority) = authority.rsplit_once('@').map_or((None, authority), |(c, a)| (Some(c), a));
        Self {
            scheme: scheme.to_ascii_lowercase(),
            credentials: credentials.map(str::to_owned),
            authority: authority.to_owned(),
            path: path.replace(' ', "%20"),
            query: query.map(str::to_owned),
        }
    }

    fn fault(&self) -> Option<&'static str> {
        if !matches!(self.scheme.as_str(), "http" | "https") {
            return Some("only http, https and file are supported");
        }
        let port = self.authority.rsplit_once(':').map(|(_, port)| port).filter(|port| !port.ends_with(']'));
        if port.is_some_and(|port| port.parse::<u16>().is_err()) {
            return Some("its port is not a number; in a password, write / ? # as %2F %3F %23");
        }
        match self.target().parse::<ureq::http::Uri>() {
            Ok(uri) if uri.host().is_some_and(|host| !host.is_empty()) => None,
            _ => Some("it has no host, or holds characters that must be percent-encoded"),
        }
    }

    /// What is requested: everything but the credentials.
    pub(super) fn target(&self) -> String {
        format!("{}://{}{}", self.scheme, self.authority, self.path_and_query())
    }

    /// The host and the port, as written.
    pub(super) fn authority(&self) -> &str {
        &self.authority
    }

    pub(super) fn path_and_query(&self) -> String {
        let query = self.query.as_ref().map(|query| format!("?{query}")).unwrap_or_default();
        format!("{}{query}", if self.path.is_empty() { "/" } else { &self.path })
    }

    /// In lower case, and an IPv6 address without its brackets.
    pub(super) fn host(&self) -> String {
        let uri = self.target().parse::<ureq::http::Uri>().unwrap_or_default();
        uri.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase()
    }

    /// Where a redirect from here to `link` leads. Credentials go along to the same server, or to its https.
    pub(super) fn redirected(&self, link: &str) -> Option<Self> {
        let link = link.split('#').next().unwrap_or(link);
        let (path, query) = link.split_at(link.find('?').unwrap_or(link.len()));
        let mut next = if let Some(rest) = link.strip_prefix("//") {
            Self::split(&self.scheme, rest)
        } else if let Some((scheme, rest)) = link.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?'])) {
            Self::split(scheme, rest)
        } else {
            let path = match path {
                "" => self.path.clone(),
                _ if path.starts_with('/') => path.to_owned(),
                _ => {
                    let folder = self.path.rsplit_once('/').unwrap_or_default().0;
                    let end = if path.ends_with('/') { "/" } else { "" };
                    format!("{}{end}", self.resolve(&format!("/{folder}/{path}")).path.trim_end_matches('/'))
                }
            };
            Self::split(&self.scheme, &format!("{}{path}{query}", self.authority))
        };
        if next.credentials.is_none() && !self.is_https() && next.is_https() && next.host() == self.host() {
            next.credentials.clone_from(&self.credentials);
        }
        next.fault().is_none().then(|| next.with_credentials_of(self))
    }

    /// `user:password`, decoded.
    pub(super) fn credentials(&self) -> Option<Vec<u8>> {
        let written = self.credentials.as_ref()?;
        let mut decoded: Vec<u8> = percent_decode_str(written).collect();
        if !written.contains(':') {
            decoded.push(b':');
        }
        Some(decoded)
    }

    /// This URL with the credentials of `other`, if it has none and both name the same server.
    pub fn with_credentials_of(mut self, other: &Url) -> Self {
        if self.credentials.is_none() && self.scheme == other.scheme && self.authority == other.authority {
            self.credentials.clone_from(&other.credentials);
        }
        self
    }

    /// Where a link without a scheme leads from the folder at this URL.
    pub fn resolve(&self, link: &str) -> Self {
        let (link, query) = link.split_once('?').map_or((link, self.query.as_deref()), |(path, own)| (path, Some(own)));
        let start = if link.starts_with('/') { "" } else { &self.path };
        let mut segments = Vec::new();
        for segment in start.split('/').chain(link.split('/')) {
            match segment {
                "" | "." => {}
                ".." => drop(segments.pop()),
                name => segments.push(name),
            }
        }
        let path = format!("/{}", segments.join("/").replace(' ', "%20"));
        Self { path, query: query.map(str::to_owned), ..self.clone() }
    }

    pub(super) fn is_https(&self) -> bool {
        self.scheme == "https"
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let host = self.host();
        host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback())
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", self.scheme, self.authority, self.path)
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// In a malformed URL, a password may reach as far as the last `@`.
fn redact_whole(scheme: &str, rest: &str) -> String {
    let rest = rest.rsplit('@').next().unwrap_or_default();
    format!("{scheme}://{}", rest.split('?').next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_no_secret() {
        let location = Location::parse("https://me:hunter2@example.org:8443/a?token=hunter2").unwrap();
        assert_eq!(location.join("b").to_string(), "https://example.org:8443/a/b");
        assert!(!format!("{location:?}").contains("hunter2"));
        for malformed in ["https://me:hunter2/x@example.org/a", "ftp://me:hunter2@example.org", "http://me:hunter2@/"] {
            let message = Location::parse(malformed).unwrap_err().to_string();
            assert!(!message.contains("hunter2"), "{message}");
        }
    }

    #[test]
    fn resolves_links_from_a_folder() {
        let Ok(Location::Url(folder)) = Location::parse("https://example.org/a/b") else { panic!("not a URL") };
        for (link, path) in [("c.tgz", "/a/b/c.tgz"), ("../c.tgz", "/a/c.tgz"), ("/c.tgz?x=1", "/c.tgz?x=1")] {
            assert_eq!(folder.resolve(link).target(), format!("https://example.org{path}"));
        }
    }

    #[test]
    fn follows_redirects_and_keeps_credentials_from_other_servers() {
        let Ok(Location::Url(file)) = Location::parse("http://me:pw@a.org/x/y?q") else { panic!("not a URL") };
        for (link, target, keeps_credentials) in [
            ("z", "http://a.org/x/z", true),
            ("../z/?u=http://b.org", "http://a.org/z/?u=http://b.org", true),
            ("/z#part", "http://a.org/z", true),
            ("?r", "http://a.org/x/y?r", true),
            ("https://a.org/z", "https://a.org/z", true),
            ("http://a.org:81/z", "http://a.org:81/z", false),
            ("//b.org", "http://b.org/", false),
        ] {
            let next = file.redirected(link).unwrap();
            assert_eq!((next.target().as_str(), next.credentials().is_some()), (target, keeps_credentials));
        }
        assert_eq!(file.redirected("file:///etc/hosts"), None);
    }

    #[test]
    fn tells_paths_from_urls() {
        assert_eq!(Location::parse("a b/c").unwrap(), Location::Path("a b/c".into()));
        assert_eq!(Location::parse("file:///a%20b").unwrap(), Location::Path("/a b".into()));
        assert!(matches!(Location::parse("HTTP://[::1]/a"), Ok(Location::Url(url)) if url.is_loopback()));
    }
}
