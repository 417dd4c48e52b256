//! Pings the other hosts through the mesh, without needing `ping`.

use std::collections::BTreeSet;
use std::io;
use std::net::{Ipv4Addr, UdpSocket};
use std::time::{Duration, Instant};

use calicogen_core::Diagnostic;
use socket2::{Domain, Protocol, Socket, Type};

use super::system::Error;
use crate::rules::NO_ANSWER;
use crate::site::{Endpoint, Host};

const ATTEMPTS: usize = 3;
const REPLY_TIMEOUT: Duration = Duration::from_millis(700);
const IP_HEADER: usize = 20;
const ICMP_HEADER: usize = 8;
const ECHO_REQUEST: u8 = 8;
const ECHO_REPLY: u8 = 0;

/// An address, and the size of the ICMP message that it is to echo.
type Probe = (Ipv4Addr, usize);

/// A finding for each host that is silent in one of `endpoints`' networks, and the number that answered.
pub(super) fn mesh(host: &Host, endpoints: &[&Endpoint]) -> Result<(Vec<Diagnostic>, usize), Error> {
    let mtu = host.site.container_mtu();
    let full_size = mtu as usize - IP_HEADER;
    let targets: Vec<_> = endpoints.iter().flat_map(|endpoint| targets(host, endpoint)).collect();
    let probes = targets.iter().flat_map(|target| [(target.address, ICMP_HEADER), (target.address, full_size)]);
    let silent = unanswered(probes.collect()).map_err(Error::io("ping the other hosts"))?;

    let mut findings = Vec::new();
    for Peer { network, who, address } in targets.iter().filter(|target| silent.contains(&(target.address, full_size)))
    {
        let (problem, help) = if silent.contains(&(*address, ICMP_HEADER)) {
            let help = format!("run `calicogen nomad check` there, and see that UDP port {} is open", host.site.port);
            ("does not answer".to_owned(), help)
        } else {
            let help = "the path between the hosts carries less than the spec's `mtu`: lower that".to_owned();
            (format!("answers small packets, but none of {mtu} bytes"), help)
        };
        findings.push(Diagnostic::new(&NO_ANSWER, format!("{network}: {who} ({address}) {problem}")).help(help));
    }
    let answered = targets.len() - findings.len();
    Ok((findings, answered))
}

struct Peer<'a> {
    network: &'a str,
    who: &'a str,
    address: Ipv4Addr,
}

fn targets<'a>(host: &Host, endpoint: &Endpoint<'a>) -> Vec<Peer<'a>> {
    let network = endpoint.network;
    let agents = network.members.iter().map(|(name, member)| (name.as_str(), network.slice(member.slot).host));
    let gateway = host.site.ingress.as_ref().map(|_| ("the ingress", network.gateway()));
    let others = agents.chain(gateway).filter(|(_, address)| *address != endpoint.address);
    others.map(|(who, address)| Peer { network: &network.name, who, address }).collect()
}

/// Sends all probes at once, so that the time taken does not grow with the number of silent hosts.
fn unanswered(mut pending: BTreeSet<Probe>) -> io::Result<BTreeSet<Probe>> {
    if pending.is_empty() {
        return Ok(pending);
    }
    let socket = Socket::new(Domain::IPV4, Type::RAW, Some(Protocol::ICMPV4))?;
    // The kernel caps these. Probes for a silent host wait in the send buffer until its ARP requests time out.
    socket.set_send_buffer_size(1 << 22)?;
    socket.set_recv_buffer_size(1 << 22)?;
    let socket = UdpSocket::from(socket);
    socket.set_write_timeout(Some(REPLY_TIMEOUT))?;
    let identifier = (std::process::id() as u16).to_be_bytes();
    for _ in 0..ATTEMPTS {
        for &(address, size) in &pending {
            // A probe that cannot be sent is one that gets no answer.
            let _ = socket.send_to(&echo_request(identifier, size), (address, 0));
        }
        collect_replies(&socket, identifier, &mut pending)?;
    }
    Ok(pending)
}

fn collect_replies(socket: &UdpSocket, identifier: [u8; 2], pending: &mut BTreeSet<Probe>) -> io::Result<()> {
    let deadline = Instant::now() + REPLY_TIMEOUT;
    let mut packet = vec![0; 1 << 16];
    while !pending.is_empty() {
        let Some(left) = deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero()) else { break };
        socket.set_read_timeout(Some(left))?;
        match socket.recv(&mut packet) {
            Ok(length) => {
                if let Some(probe) = echo_reply(&packet[..length], identifier) {
                    pending.remove(&probe);
                }
            }
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn echo_request(identifier: [u8; 2], size: usize) -> Vec<u8> {
    // The payload is all zeros, so only the type and the identifier count towards RFC 1071's checksum.
    let (sum, carry) = u16::from_be_bytes([ECHO_REQUEST, 0]).overflowing_add(u16::from_be_bytes(identifier));
    let checksum = !(sum + u16::from(carry));
    let mut message = [[ECHO_REQUEST, 0], checksum.to_be_bytes(), identifier].concat();
    message.resize(size, 0);
    message
}

/// The probe that an IP packet answers.
fn echo_reply(packet: &[u8], identifier: [u8; 2]) -> Option<Probe> {
    let source: [u8; 4] = packet.get(12..16)?.try_into().ok()?;
    let message = packet.get(usize::from(packet.first()? & 0x0f) * 4..)?;
    (*message.first()? == ECHO_REPLY && message.get(4..6)? == identifier).then_some((source.into(), message.len()))
}
