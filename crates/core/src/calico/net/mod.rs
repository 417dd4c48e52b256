//! Addresses, ranges, ports and protocols, parsed the way Calico and Kubernetes parse them.

mod address;
mod cidr;
mod port;
mod protocol;

pub use address::{AddressError, Family, parse_address, parse_address_strict};
pub use cidr::{Cidr, CidrError};
pub use port::{Port, PortError, PortNameError, check_port_name};
pub use protocol::{Protocol, ProtocolError};

/// Whether `text` is one or more ASCII digits. Rust's integer parser also takes a leading `+`; Go's unsigned one does not.
fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
