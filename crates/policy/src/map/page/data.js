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

// The part of the map for one IP family. Parties go by their number: endpoints first, then the outside ranges.
class Plane {
  constructor({ version, parties, endpoints, ...runs }) {
    Object.assign(this, { version, parties, endpoints, runs, cells: {} });
    this.numbers = new Map(parties.map(({ name }, number) => [name, number]));
  }

  // One of the numbers that each pair has. Two outside ranges make no pair.
  cell(table, first, second) {
    const { endpoints, parties } = this;
    if (first >= endpoints && second >= endpoints) return 0;
    this.cells[table] ??= expandRuns(this.runs[table], endpoints * (2 * parties.length - endpoints));
    const start = first < endpoints ? first * parties.length : endpoints * (parties.length + first - endpoints);
    return this.cells[table][start + second];
  }

  // 0 where policy has no say; otherwise one more than an index into map.accesses.
  accessNumber(from, to) {
    return this.cell("access", from, to);
  }

  access(from, to) {
    return map.accesses[this.accessNumber(from, to) - 1];
  }

  // Equal for pairs whose packets meet the same steps.
  signature(from, to) {
    return `${this.accessNumber(from, to)} ${this.cell("egress", from, to)} ${this.cell("ingress", to, from)}`;
  }

  hasPod(from, to) {
    return this.parties[from].namespace !== null || this.parties[to].namespace !== null;
  }

  // What happens to a pair's packets at each end.
  legs(from, to, port) {
    const steps = (walk) => map.walks[walk].map((number) => map.steps[number]);
    if (isInvalid(port) && this.hasPod(from, to)) return [{ title: "Before any policy", steps: [map.invalid] }];
    return [
      { title: `Leaving ${this.parties[from].name}`, steps: steps(this.cell("egress", from, to)) },
      { title: `Arriving at ${this.parties[to].name}`, steps: steps(this.cell("ingress", to, from)) },
    ];
  }

  // What else a pair's verdict rests on. `reads` is what a party's policies look at: on ingress, and on egress.
  notes(from, to) {
    const [source, destination] = [this.parties[from], this.parties[to]];
    const read = [...destination.reads[0], ...source.reads[1]];
    const notes = [...source.assumed, ...destination.assumed].filter(([fact]) => read.includes(fact)).map(([, note]) => note);
    const isSource = (text, address = parseAddress(text)) =>
      address?.version === this.version && source.addresses.some((range) => rangeHolds(range, address));
    const nodes = source.kind === "outside" ? destination.nodeAddresses.filter((text) => isSource(text)) : [];
    if (nodes.length) notes.push(`a node always reaches its own pods, and ${destination.name} runs on the node at ${nodes.slice(0, 3).join(" or ")}`);
    return [...new Set(notes)];
  }

  // A function from a pair to how it is coloured, for all traffic or for one port; null where policy has no say.
  shader(port) {
    const shades = [null, ...map.accesses.map((access) => shadeOf(access, port))];
    const isDropped = isInvalid(port);
    return (from, to) => {
      const shade = shades[this.accessNumber(from, to)];
      if (isDropped && shade && this.hasPod(from, to)) return "closed";
      const isUnguarded = shade === "all" && !this.parties[from].egress && !this.parties[to].ingress;
      return isUnguarded ? "unguarded" : shade;
    };
  }

  // The parties that a text names: by their name, one of their pods, or an address that they hold.
  search(text) {
    const numbers = [...this.parties.keys()];
    const address = parseAddress(text);
    if (address?.version === this.version) {
      const holds = (range) => rangeHolds(range, address);
      const holders = numbers.filter((number) => this.parties[number].addresses.some(holds));
      return holders[0] < this.endpoints ? holders.filter((number) => number < this.endpoints) : holders;
    }
    const has = (name) => name.toLowerCase().includes(text.toLowerCase());
    return numbers.filter((number) => {
      const { name, namespace, pods, addresses, node } = this.parties[number];
      return has(name) || has(node ?? "") || pods.some((pod) => has(`${namespace}/${pod}`)) || addresses.some(has);
    });
  }
}

const isOpen = (shade) => Boolean(shade) && shade !== "closed";

function shadeOf(access, port) {
  if (port) {
    if (covers(access.allowed, port)) return "all";
    return overlaps(access.allowed, port) || overlaps(access.undecided, port) ? "undecided" : "closed";
  }
  if (access.allowed.length) return access.all ? "all" : "some";
  return access.undecided.length ? "undecided" : "closed";
}

// A packet is a number: the protocol in bits 16 to 23, then the port, or ICMP's type and code. A set is a list of ranges.
const covers = (ranges, port) => ranges.some(([first, last]) => first <= port.first && port.last <= last);
const overlaps = (ranges, port) => ranges.some(([first, last]) => first <= port.last && port.first <= last);

const isInvalid = (port) => Boolean(port) && covers(map.invalid.ranges, port);

const PROTOCOLS = new Map(Object.entries({ icmp: 1, tcp: 6, udp: 17, icmpv6: 58, sctp: 132, udplite: 136 }));
const ECHO_TYPES = [0, 8, 128, 129];

// Reads the forms of `can-reach --port`, as a range of packets; null for anything else.
function parsePort(text) {
  const isNumber = (part) => /^\d+$/.test(part);
  const parts = text.toLowerCase().split("/");
  if (parts.length === 1) parts.unshift("tcp");
  if (parts.length === 2 && isNumber(parts[0]) && !isNumber(parts[1])) parts.reverse();
  const [name, ...details] = parts;
  if (details.length > 2 || !details.every(isNumber)) return null;
  const [detail, code] = details.map(Number);
  const protocol = name === "ip" ? detail : isNumber(name) ? Number(name) : PROTOCOLS.get(name);
  const range = (first, last) => ({ protocol, first: protocol * 65536 + first, last: protocol * 65536 + last, text: parts.join("/") });
  if (name !== "ip" && (protocol === 1 || protocol === 58)) {
    if (detail > 255 || code > 255) return null;
    const only = code ?? (ECHO_TYPES.includes(detail) ? 0 : undefined);
    return range(detail * 256 + (only ?? 0), detail * 256 + (only ?? 255));
  }
  if (code !== undefined || detail > 65535 || protocol > 255) return null;
  if (name === "ip" || protocol === 136) return range(0, 65535);
  return [6, 17, 132].includes(protocol) && detail > 0 ? range(detail, detail) : null;
}

function parseAddress(text) {
  if (/^\d{1,3}(\.\d{1,3}){3}$/.test(text)) {
    const bytes = text.split(".").map(BigInt);
    return bytes.some((byte) => byte > 255n) ? null : { version: 4, bits: bytes.reduce((bits, byte) => bits * 256n + byte) };
  }
  if (!/^[\da-f:.]+$/i.test(text) || !URL.canParse(`http://[${text}]`)) return null;
  const groups = (part = "") => part.split(":").filter(Boolean);
  const [head, tail] = new URL(`http://[${text}]`).hostname.slice(1, -1).split("::").map(groups).concat([[]]);
  const all = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return { version: 6, bits: BigInt(`0x${all.map((group) => group.padStart(4, "0")).join("")}`) };
}

// `range` is an address, a CIDR or `first-last`.
function rangeHolds(range, { version, bits }) {
  const [ends, length] = range.split("/");
  const [first, last = first] = ends.split("-").map((end) => parseAddress(end).bits);
  const spare = length === undefined ? 0n : (1n << BigInt((version === 4 ? 32 : 128) - length)) - 1n;
  return first <= bits && bits <= last + spare;
}
