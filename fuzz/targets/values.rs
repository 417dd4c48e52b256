//! Go's regular expressions and durations, and Calico's nets, addresses, ports and protocols.

#![no_main]

use calicogen_core::go;
use calicogen_core::net::{self, Cidr, Port, Protocol};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = go::translate_regex(text) {
        assert!(text.get(error.range.clone()).is_some(), "{error}");
    }
    let _ = go::parse_duration(text).map_err(|error| error.to_string());

    let parsed = [Cidr::parse(text), Cidr::parse_or_address(text), Cidr::parse_strict(text), Cidr::parse_sloppy(text)];
    for cidr in parsed.into_iter().filter_map(|cidr| cidr.map_err(|error| error.to_string()).ok()) {
        assert!(cidr.first() <= cidr.last() && cidr.contains(cidr.masked()));
        assert_eq!(Cidr::parse(&cidr.to_string()).ok(), Some(cidr));
    }
    let _ = net::parse_address(text).map_err(|error| error.to_string());
    let _ = net::parse_address_strict(text).map_err(|error| error.to_string());

    if let Ok(port) = Port::parse(text).map_err(|error| error.to_string()) {
        assert_eq!(Port::parse(&port.to_string()).ok().map(|again| again.numbers()), Some(port.numbers()));
    }
    let _ = Protocol::parse_any_case(text).map_err(|error| error.to_string());
});
