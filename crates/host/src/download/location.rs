//! Where a file is.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use calicogen_core::secret;
use percent_encoding::percent_decode_str;
use url::{ParseError, Position};

use super::error::Error;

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
        Url::parse(scheme, rest)
            .map(Self::Url)
            .map_err(|reason| Error::InvalidUrl { location: secret::strip_url(text), reason })
    }

    /// The place `relative` below this one. A URL keeps its credentials and query.
    pub fn join(&self, relative: &str) -> Self {
        match self {
            Self::Path(path) => Self::Path(path.join(relative)),
            Self::Url(Url { parsed, shown }) => {
                let below = |folder: &str| format!("{}/{relative}", folder.trim_end_matches('/'));
                let mut file = parsed.clone();
                file.set_path(&below(parsed.path()));
                Self::Url(Url { parsed: file, shown: below(shown) })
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
    parsed: url::Url,
    /// As it was written, since a lock file records this and would go stale over a dropped `:443`.
    shown: String,
}

impl Url {
    fn parse(scheme: &str, rest: &str) -> Result<Self, &'static str> {
        const BAD_PORT: &str = "its port is not a number; in a password, write / ? # as %2F %3F %23";
        const BAD_HOST: &str = "it has no host, or holds characters that must be percent-encoded";
        let scheme = scheme.to_ascii_lowercase();
        if !matches!(scheme.as_str(), "http" | "https") {
            return Err("only http, https and file are supported");
        }
        // The `url` crate is as lenient as a browser. It would take the user of `me:/pw@host` or `DOMAIN\me@host` for the
        // host, and the first folder of `https:///a/b` too.
        match rest.split(['/', '?', '#']).next().unwrap_or_default() {
            "" => return Err(BAD_HOST),
            authority if authority.ends_with(':') => return Err(BAD_PORT),
            _ => {}
        }
        let written = format!("{scheme}://{}", rest.split('#').next().unwrap_or(rest));
        match url::Url::parse(&written.replace('\\', "%5C")) {
            Ok(parsed) => Ok(Self { parsed, shown: secret::strip_url(&written).replace(' ', "%20") }),
            Err(ParseError::InvalidPort) => Err(BAD_PORT),
            Err(_) => Err(BAD_HOST),
        }
    }

    /// What is requested: everything but the credentials.
    pub(super) fn target(&self) -> String {
        format!("{}://{}{}", self.parsed.scheme(), self.authority(), self.path_and_query())
    }

    /// The host, and the port unless it is the scheme's default.
    pub(super) fn authority(&self) -> &str {
        &self.parsed[Position::BeforeHost..Position::AfterPort]
    }

    pub(super) fn path_and_query(&self) -> &str {
        &self.parsed[Position::BeforePath..Position::AfterQuery]
    }

    /// In lower case, and an IPv6 address without its brackets.
    pub(super) fn host(&self) -> &str {
        self.parsed.host_str().unwrap_or_default().trim_matches(['[', ']'])
    }

    /// Where a redirect from here to `link` leads. Credentials go along to the same server, or to its https.
    pub(super) fn redirected(&self, link: &str) -> Option<Self> {
        let joined = self.parsed.join(link).ok()?;
        let (scheme, rest) = joined.as_str().split_once("://")?;
        let next = Self::parse(scheme, rest).ok()?;
        let is_upgrade = !self.is_https() && next.is_https() && next.host() == self.host();
        Some(if is_upgrade { next.or_credentials_of(self) } else { next.with_credentials_of(self) })
    }

    /// `user:password`, decoded.
    pub(super) fn credentials(&self) -> Option<Vec<u8>> {
        let written = format!("{}:{}", self.parsed.username(), self.parsed.password().unwrap_or_default());
        (written != ":").then(|| percent_decode_str(&written).collect())
    }

    /// This URL with the credentials of `other`, if it has none and both name the same server.
    pub fn with_credentials_of(self, other: &Url) -> Self {
        if self.parsed.origin() == other.parsed.origin() { self.or_credentials_of(other) } else { self }
    }

    fn or_credentials_of(mut self, other: &Url) -> Self {
        if self.credentials().is_none() {
            // These fail only for a URL without a host.
            let _ = self.parsed.set_username(other.parsed.username());
            let _ = self.parsed.set_password(other.parsed.password());
        }
        self
    }

    /// Where a link without a scheme leads from the folder at this URL. Without a query, it keeps the folder's.
    pub fn resolve(&self, link: &str) -> Self {
        let (link, query) = link.split_once('?').map_or((link, self.parsed.query()), |(path, own)| (path, Some(own)));
        let folder = if link.starts_with('/') { "" } else { self.parsed.path().trim_end_matches('/') };
        let mut parsed = self.parsed.clone();
        parsed.set_path(&format!("{folder}/{}", link.trim_start_matches('/')));
        parsed.set_query(query);
        let origin: Vec<&str> = self.shown.split('/').take(3).collect();
        Self { shown: origin.join("/") + parsed.path(), parsed }
    }

    pub(super) fn is_https(&self) -> bool {
        self.parsed.scheme() == "https"
    }

    /// Whether it names this machine, as `localhost` or by a loopback address.
    pub fn is_loopback(&self) -> bool {
        self.host() == "localhost" || self.host().parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback())
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_no_secret() {
        let location = Location::parse("https://me:hunter2@example.org:8443/a?token=hunter2").unwrap();
        assert_eq!(location.join("b").to_string(), "https://example.org:8443/a/b");
        assert!(!format!("{location:?}").contains("hunter2"));
        for malformed in [
            "https://me:hunter2/x@example.org/a",
            "ftp://me:hunter2@example.org",
            "http://me:hunter2@/",
            "http://me:/hunter2@example.org",
            "http://me:hunter2#@example.org",
            "http:///a",
        ] {
            let message = Location::parse(malformed).unwrap_err().to_string();
            assert!(!message.contains("hunter2"), "{message}");
        }
    }

    #[test]
    fn prints_as_written_and_takes_a_backslash_for_a_part_of_the_user() {
        let Ok(Location::Url(url)) = Location::parse(r"HTTPS://DOMAIN\me:pw@Example.org:443/a b#c") else {
            panic!("not a URL")
        };
        assert_eq!(url.to_string(), "https://Example.org:443/a%20b");
        assert_eq!(url.resolve("../d").to_string(), "https://Example.org:443/d");
        assert_eq!(url.target(), "https://example.org/a%20b");
        assert_eq!(url.credentials().unwrap(), br"DOMAIN\me:pw");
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
