//! Single values. Names end up in paths, unit files and rules, so they are held to characters that mean nothing there.

use std::net::{IpAddr, Ipv4Addr};

use calicogen_core::wording::quoted;
use ipnet::{IpNet, Ipv4Net};

use crate::reporter::Reporter;

/// Linux's `IFNAMSIZ`, less the terminator.
const MAX_DEVICE_NAME: usize = 15;
/// What fits into a device's alias and a file's name, with room to spare.
const MAX_NAME: usize = 200;

/// The CNI specification's rule for a network's name.
fn is_plain(name: &str, longest: usize) -> bool {
    name.len() <= longest
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.-".contains(letter))
}

pub(super) fn name(name: &str, what: &str, at: &[&str], reporter: &mut Reporter) {
    if !is_plain(name, MAX_NAME) {
        reporter.invalid(
            at,
            format!("{} cannot be the name of a {what}", quoted(name)),
            format!("use up to {MAX_NAME} ASCII letters, digits, `_`, `.` and `-`, starting with a letter or digit"),
        );
    }
}

pub(super) fn interface(name: Option<&str>, at: &[&str], reporter: &mut Reporter) -> Option<String> {
    let name = name?;
    if !is_plain(name, MAX_DEVICE_NAME) {
        reporter.invalid(
            at,
            format!("{} cannot be the name of a network device", quoted(name)),
            format!("a device such as `eth0` has up to {MAX_DEVICE_NAME} letters, digits, `_`, `.` and `-`"),
        );
    }
    Some(name.to_owned())
}

/// An address with or without a prefix length.
pub(super) fn address_or_prefix(text: &str) -> Option<IpNet> {
    let address: IpAddr = text.split('/').next()?.parse().ok()?;
    if text.contains('/') { text.parse().ok() } else { Some(address.into()) }
}

/// An address at which a tunnel can end.
pub(super) fn tunnel_end(text: &str, at: &[&str], reporter: &mut Reporter) -> Option<Ipv4Addr> {
    let (message, help) = match text.parse::<IpAddr>() {
        Ok(IpAddr::V4(address)) if is_unicast(address) => return Some(address),
        Ok(IpAddr::V4(_)) => ("cannot be reached from another host", "give the address of the host's uplink"),
        Ok(IpAddr::V6(_)) => ("is an IPv6 address", "the tunnels run over IPv4: give the uplink's IPv4 address"),
        Err(_) if text.parse::<IpNet>().is_ok() => ("is a network, not an address", "leave out the prefix length"),
        Err(_) => ("is not an IPv4 address", "write an address such as `10.90.0.11`; names are not looked up"),
    };
    reporter.invalid(at, format!("{} {message}", quoted(text)), help);
    None
}

pub(super) fn is_unicast(address: Ipv4Addr) -> bool {
    // Multicast starts at 224, and everything above it is reserved.
    !address.is_loopback() && (1..224).contains(&address.octets()[0])
}

/// A subnet for containers.
pub(super) fn subnet(text: &str, at: &[&str], reporter: &mut Reporter) -> Option<Ipv4Net> {
    let (message, help) = match address_or_prefix(text).filter(|_| text.contains('/')) {
        Some(IpNet::V4(cidr)) if cidr != cidr.trunc() => {
            ("has host bits set", format!("the network that holds this address is `{}`", cidr.trunc()))
        }
        Some(IpNet::V4(cidr)) if is_unicast(cidr.network()) && is_unicast(cidr.broadcast()) => return Some(cidr),
        Some(IpNet::V4(_)) => ("holds addresses that no container can have", "pick a private range".to_owned()),
        Some(IpNet::V6(_)) => ("is an IPv6 network", "container networks are IPv4".to_owned()),
        None => ("is not an IPv4 network", "write a CIDR such as `192.168.3.0/24`".to_owned()),
    };
    reporter.invalid(at, format!("{} {message}", quoted(text)), help);
    None
}
