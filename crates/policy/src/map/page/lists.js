
function section(id, level, title, count, ...content) {
  const heading = element(level, "", title, count === null ? [] : element("span", "count", ` ${count.toLocaleString("en")}`));
  return Object.assign(element("section", "", heading, ...content), { id });
}

const line = (...parts) => element("div", "line", ...parts);
const quiet = (...text) => element("p", "quiet", ...text);
const sections = (...parts) => element("div", "sections", parts);

// What the internet reaches and what no policy protects; then every workload, and what the map leaves out.
function overview(view) {
  const { exposure, leftOut } = map;
  const list = (id, title, about, entries, makeRow) =>
    section(id, "h2", title, entries.length, quiet(about), entries.length ? rowList(entries, makeRow, 12) : element("p", "", "Nothing."));
  const isUnprotected = (direction) => new Set(exposure.unprotected.filter((it) => it.directions.includes(direction)).map((it) => it.name));
  const exposed = (id, title, about, direction) => {
    const bare = isUnprotected(direction);
    const row = ({ name, text }) =>
      element("li", "", line(view.link(name), element("span", "", text, bare.has(name) ? element("span", "warn", " (no policy)") : [])));
    const entries = exposure[direction].filter(({ ranges }) => !view.port || (overlaps(ranges, view.port) && !isInvalid(view.port)));
    return list(id, view.port ? `${title} on ${view.port.text}` : title, about, entries, row);
  };
  const unprotectedRow = ({ name, directions }) => element("li", "", line(view.link(name), element("span", "", directions.join(", "))));
  const isOpenToCallers = ({ directions }) => directions.includes("ingress");
  const unprotected = exposure.unprotected.toSorted((a, b) => isOpenToCallers(b) - isOpenToCallers(a));
  const endpoints = new Set(planes.flatMap((plane) => plane.parties.slice(0, plane.endpoints).map(({ name }) => name)));
  const omissions = leftOut.map(({ text, items }) => element("li", "", text, items.length ? [": ", ...firstFew(items)] : []));
  const about = section("left-out", "h2", "What this map leaves out", null, quiet(describeSource()), element("ul", "rows", omissions));
  if (!endpoints.size) return [element("h2", "", "The input has no workload to map"), sections(about)];
  return [
    sections(
      exposed("from-internet", "The internet may reach", "Policy lets these in, where a route or a Service leads to them.", "ingress"),
      list("unprotected", "No policy protects", "No policy selects these in this direction.", unprotected, unprotectedRow),
      exposed("to-internet", "May reach the internet", "Policy lets these out to public addresses.", "egress"),
    ),
    sections(
      list("workloads", "Workloads", "Choose one to see its callers and what it calls.", [...endpoints], (name) => element("li", "", view.link(name))),
      about,
    ),
  ];
}

function describeSource() {
  const { sources, release } = map.about;
  return ["It is a map of ", ...(sources.length ? firstFew(sources) : ["the request's input"]), `, as Calico ${release} enforces it.`];
}

// What matches the search. A single match is shown at once.
function searchResults(view) {
  const found = view.plane.search(view.search);
  const isMatch = (name) => name.toLowerCase().includes(view.search.toLowerCase());
  const omitted = map.leftOut.flatMap(({ text, items }) => (items.some(isMatch) ? [{ text, items: items.filter(isMatch) }] : []));
  const notes = omitted.map(({ text, items }) => element("p", "warn", "Not on the map. ", text, ": ", firstFew(items)));
  if (found.length === 1) return [...workload(view, found[0]), ...notes];
  const row = (party) => {
    const [callers, called] = ["ingress", "egress"].map((direction) => peers(view, party, direction).open.length);
    const counts = element("span", "quiet", `${counted(callers, "caller")}, calls ${called.toLocaleString("en")}`);
    return element("li", "", line(view.link(view.name(party)), counts));
  };
  const title = found.length ? `${found.length.toLocaleString("en")} matches for “${view.search}”` : `No match for “${view.search}”`;
  return [element("h2", "", title), ...notes, sections(Object.assign(element("section", "", rowList(found, row, 30)), { id: "matches" }))];
}

// The pairs that a party makes in one direction. Those that some policy allows come before those that none looks at.
function peers(view, party, direction) {
  const pair = (peer) => (direction === "ingress" ? { peer, from: peer, to: party } : { peer, from: party, to: peer });
  const all = [...view.plane.parties.keys()].map(pair).map((it) => ({ ...it, shade: view.shade(it.from, it.to), alike: [] }));
  const pairs = [...all.slice(0, view.plane.endpoints), ...folded(view, all.slice(view.plane.endpoints))];
  const rank = ({ peer, shade }) => (peer >= view.plane.endpoints ? 0 : shade === "unguarded" ? 2 : 1);
  const open = pairs.filter(({ shade }) => isOpen(shade)).sort((a, b) => rank(a) - rank(b));
  return { open, closed: pairs.filter(({ shade }) => shade === "closed") };
}

// Most outside ranges are set apart by other workloads' rules. Those that this one treats alike share the last one's row.
function folded(view, pairs) {
  const rows = new Map();
  for (const pair of pairs.toReversed()) {
    const signature = view.plane.signature(pair.from, pair.to);
    if (rows.has(signature)) rows.get(signature).alike.unshift(view.name(pair.peer));
    else rows.set(signature, pair);
  }
  return [...rows.values()];
}

function describeParty({ kind, pods, addresses, node }) {
  if (kind === "outside") return ["Addresses that no pod holds, in ", ...firstFew(addresses)];
  if (kind === "host") return [`A host endpoint of the node ${node}, at ${addresses[0]}`];
  const at = addresses.length ? [" at ", ...firstFew(addresses)] : [];
  return kind === "pods" ? [`${counted(pods.length, "pod")}: `, ...firstFew(pods), ...at] : ["Any number of pods", ...at];
}

// One party: its callers and what it calls, with ports and reasons.
function workload(view, party) {
  const { name } = view.plane.parties[party];
  const row = ({ peer, from, to, alike }) => {
    const [tone, verdict, ports] = verdictOf(view, from, to);
    const result = element("span", "ports", tone === "allow" ? [] : [element("b", tone, verdict), " "], ports);
    const others = alike.length ? quiet("and ", firstFew(alike, 2)) : [];
    const notes = notesOn(view, from, to);
    const summary = notes.length ? `Every step, and ${counted(notes.length, "note")}` : "Every step";
    const steps = disclosure("", summary, () => [...notes, explanation(view, from, to)]);
    return element("li", "", line(view.link(view.name(peer)), result), others, shortReasons(view, from, to), steps);
  };
  const side = (id, title, direction) => {
    const { open, closed } = peers(view, party, direction);
    const isUnprotected = map.exposure.unprotected.some((it) => it.name === name && it.directions.includes(direction));
    return section(
      id,
      "h3",
      view.port ? `${title} on ${view.port.text}` : title,
      open.length,
      isUnprotected ? element("p", "warn", `No policy protects its ${direction}.`) : element("p", ""),
      open.length ? rowList(open, row) : element("p", "", "None."),
      closed.length ? disclosure("closed-peers", `${closed.length.toLocaleString("en")} denied`, () => [rowList(closed, row)]) : [],
    );
  };
  return [
    element("h2", "", name),
    quiet(describeParty(view.plane.parties[party])),
    sections(side("callers", "Callers", "ingress"), side("calls", "What it calls", "egress")),
  ];
}

function lists(view) {
  const name = view.settings.workload;
  if (view.search) return searchResults(view);
  if (!name) return overview(view);
  const party = view.plane.numbers.get(name);
  return party === undefined ? [element("h2", "", `This map has no “${name}”`)] : workload(view, party);
}
