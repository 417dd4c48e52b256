//! The address ranges that are set aside for a purpose.

use std::sync::LazyLock;

use super::addresses::Addresses;

/// The private IPv4 networks. They are all that Felix's flow logs call private.
pub(crate) const RFC_1918: [&str; 3] = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"];

/// What is not routed on the internet, and so can hold pods and nodes.
pub(crate) static PRIVATE: LazyLock<Addresses> = LazyLock::new(|| {
    Addresses::of_cidrs(&RFC_1918).union(&Addresses::of_cidrs(&[
        "100.64.0.0/10",
        "198.18.0.0/15",
        "240.0.0.0/4",
        "fc00::/7",
    ]))
});

/// No connection crosses a node's interface from or to these.
pub(crate) static NEVER_ROUTED: LazyLock<Addresses> =
    LazyLock::new(|| Addresses::of_cidrs(&["0.0.0.0/8", "127.0.0.0/8", "224.0.0.0/3", "::/8", "ff00::/8"]));

/// The ranges for documentation are among these, so that an example behaves as a real address does.
pub(crate) static INTERNET: LazyLock<Addresses> = LazyLock::new(|| {
    let link_local = Addresses::of_cidrs(&["169.254.0.0/16"]);
    Addresses::of_cidrs(&["0.0.0.0/0", "2000::/3"]).without(&PRIVATE).without(&NEVER_ROUTED).without(&link_local)
});
