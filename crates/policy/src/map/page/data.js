"use strict";

// The map, as calicogen wrote it into the page. Names in it are only ever used as text.
const map = JSON.parse(document.getElementById("data").textContent);

// Expands runs of (number, length), seven bits to a byte, into one number for each cell.
function expandRuns(encoded, count) {
  const bytes = atob(encoded);
  const cells = new Uint32Array(count);
  let at = 0;
  const next = () => {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes.charCodeAt(at++);
      number += (byte & 127) * scale;
      if (byte < 128) return number;
    }
  };
  for (let filled = 0; at < bytes.length; ) {
    const [number, length] = [next(), next()];
    cells.fill(number, filled, (filled += length));
  }
  return cells;
}

// The part of the map for one IP family.
class Plane {
  constructor({ parties, access, egress, ingress }) {
    this.parties = parties;
    const expand = (encoded) => expandRuns(encoded, parties.length ** 2);
    [this.accesses, this.egress, this.ingress] = [access, egress, ingress].map(expand);
  }

  // 0 where policy has no say; otherwise one more than an index into map.accesses.
  accessNumber(from, to) {
    return this.accesses[from * this.parties.length + to];
  }

  access(from, to) {
    return map.accesses[this.accessNumber(from, to) - 1];
  }

  // What happens at one end, given that end and its peer.
  steps(direction, own, peer) {
    return map.walks[this[direction][own * this.parties.length + peer]].map((number) => map.steps[number]);
  }
}

// A packet is a number: the protocol in bits 16 to 23, then the port, or ICMP's type and code.
function parsePacket(text) {
  const match = /^(?:(tcp|udp|sctp|icmp|icmpv6)\/)?(\d{1,5})$/.exec(text.toLowerCase());
  if (!match) return null;
  const name = match[1] ?? "tcp";
  const detail = Number(match[2]) * (name.startsWith("icmp") ? 256 : 1);
  const protocol = { icmp: 1, tcp: 6, udp: 17, icmpv6: 58, sctp: 132 }[name];
  return detail > 65535 ? null : { number: protocol * 65536 + detail, text: `${name}/${match[2]}` };
}

function hasPacket(bounds, packet) {
  return bounds.some((first, index) => index % 2 === 0 && first <= packet.number && packet.number <= bounds[index + 1]);
}

// How a cell is coloured, for all traffic or for one packet.
function shadeOf(access, packet) {
  if (packet) {
    if (hasPacket(access.allowed, packet)) return "all";
    return hasPacket(access.undecided, packet) ? "undecided" : "closed";
  }
  if (access.undecided.length) return "undecided";
  if (access.all) return "all";
  return access.allowed.length ? "some" : "closed";
}

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}
