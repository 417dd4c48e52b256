//! Ids that follow from names and addresses. They equal nomad_cni's, so that old and new hosts share a network.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use md5::{Digest, Md5};
use rand_mt::Mt;

/// The largest VXLAN id.
pub const MAX_VNI: u32 = 0xff_ffff;

/// The VXLAN id of a network that pins none.
pub fn vni(cidr: Ipv4Net) -> u32 {
    draw(MAX_VNI, &cidr.to_string()) + 1
}

/// The VRRP router id of a site that pins none.
pub fn router_id(environment: &str) -> u8 {
    match u8::try_from(draw(255, &format!("nomad_cni{environment}"))) {
        // VRRP has no id 0, and 255 is never drawn.
        Ok(0) | Err(_) => 255,
        Ok(id) => id,
    }
}

/// A locally administered MAC that depends on `seed` alone.
pub fn mac(seed: &str) -> String {
    let digest = Md5::digest(seed);
    digest.iter().take(5).fold(String::from("02"), |mac, byte| format!("{mac}:{byte:02x}"))
}

/// The MACs of one host's devices in one network.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Macs {
    /// The MAC of the bridge.
    pub bridge: String,
    /// The MAC of the VXLAN device.
    pub tunnel: String,
    /// The MAC of the macvlan device that holds the host's address beside macvlan containers.
    pub shim: String,
}

impl Macs {
    /// `owner` is an agent's name, or the VIP, so that all ingress hosts answer with the same MACs.
    pub fn new(address: Ipv4Addr, prefix: u8, owner: &str) -> Self {
        Self {
            bridge: mac(&format!("{address}{owner}")),
            tunnel: mac(&format!("{address}{prefix}{owner}")),
            shim: mac(&format!("{address}macvlan{owner}")),
        }
    }
}

/// A number below `limit`, as Ruby's `Random.new(seed).rand(limit)` gives it for the MD5 of `text` as seed.
fn draw(limit: u32, text: &str) -> u32 {
    let seed = u128::from_be_bytes(Md5::digest(text).into());
    let words = (0..4).map(|word| seed >> (32 * word)).take_while(|rest| *rest != 0).map(|rest| rest as u32);
    let mut twister = Mt::new_with_key(words);
    let mask = u32::MAX >> (limit - 1).leading_zeros();
    loop {
        let candidate = twister.next_u32() & mask;
        if candidate < limit {
            return candidate;
        }
    }
}
