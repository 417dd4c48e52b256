//! A HostEndpoint. See api/pkg/apis/projectcalico/v3/hostendpoint.go.

use std::net::IpAddr;

use super::document::Document;
use super::field::Field;
use super::net::{Protocol, parse_address};

/// The settings of a HostEndpoint, without the entries that are invalid.
#[derive(Debug, Clone)]
pub struct HostEndpoint<'a>(Field<'a>);

impl<'a> HostEndpoint<'a> {
    /// The endpoint that `document` is.
    pub fn of(document: &'a Document) -> Self {
        Self(document.spec())
    }

    /// The name of its node, or an empty text.
    pub fn node(&self) -> &'a str {
        self.0.get("node").as_str().unwrap_or_default()
    }

    /// The addresses by which selectors find it.
    pub fn expected_ips(&self) -> impl Iterator<Item = IpAddr> {
        self.0.get("expectedIPs").items().filter_map(|item| parse_address(item.as_str()?).ok())
    }

    /// The name, protocol and number of each port that it declares.
    pub fn ports(&self) -> impl Iterator<Item = (&'a str, Protocol, u16)> {
        self.0.get("ports").items().filter_map(|port| {
            let protocol = Protocol::from_value(port.get("protocol").value()?).ok()?;
            Some((port.get("name").as_str()?, protocol, port.get("port").as_i64()?.try_into().ok()?))
        })
    }

    /// The first of the profiles that decide what no tier does. Without any, that is denied.
    pub fn first_profile(&self) -> Option<&'a str> {
        self.0.get("profiles").item(0).as_str()
    }
}
