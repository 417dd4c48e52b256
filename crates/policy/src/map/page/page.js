
const matrix = new Matrix();
const planes = map.planes.map((plane) => new Plane(plane));
const NO_PLANE = new Plane({ parties: [], access: "", egress: "", ingress: "" });
let packet = null;

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function firstFew(items) {
  return items.slice(0, 4).join(", ") + (items.length > 4 ? ` and ${items.length - 4} more` : "");
}

function describeParty({ kind, pods, addresses }) {
  if (kind === "outside") return `Addresses that no pod holds, in ${firstFew(addresses)}`;
  if (kind === "pods") return `${counted(pods.length, "pod")}: ${firstFew(pods)}`;
  return kind === "host" ? `A host endpoint at ${addresses[0]}` : "";
}

function verdictOf(access) {
  if (!access) return ["", "Policy has no say", ""];
  const shade = shadeOf(access, packet);
  if (shade === "closed") return ["deny", "Denied", packet?.text ?? "all"];
  if (packet) return shade === "all" ? ["allow", "Allowed", packet.text] : ["", "Undecided", packet.text];
  return access.allowed.length ? ["allow", "Allowed", access.text] : ["", "Undecided", access.text.replace("undecided: ", "")];
}

function explainEnd(title, direction, own, peer) {
  const party = matrix.plane.parties[own];
  // What Calico drops from every pod is the same in every cell, so it shows only when asked for.
  const matters = ({ bounds, guard }) => (packet ? hasPacket(bounds, packet) : !guard);
  const steps = matrix.plane.steps(direction, own, peer).filter(matters);
  const item = ({ action, doubtful, text, traffic }) => {
    const heading = element("b", "", doubtful ? `may ${action}` : action);
    return element("li", doubtful ? "doubt" : action, heading, ` ${packet?.text ?? traffic}`, element("p", "quiet", text));
  };
  const heading = element("h3", "", `${title} ${party.name}`);
  return [heading, element("p", "quiet", describeParty(party)), element("ol", "", ...steps.map(item))];
}

function pairName(tag, { from, to }) {
  const [source, destination] = [from, to].map((number) => matrix.plane.parties[number].name);
  return element(tag, "pair", element("span", "", `${source} →`), " ", element("span", "", destination));
}

function explain() {
  if (!matrix.chosen) {
    const hint = "A row connects to a column. Click a cell, or use the arrow keys, to see which rules decide it.";
    byId("why").replaceChildren(element("p", "quiet", hint));
    return;
  }
  const { from, to } = matrix.chosen;
  const access = matrix.plane.access(from, to);
  const [tone, verdict, traffic] = verdictOf(access);
  const ends = access
    ? [...explainEnd("Leaving", "egress", from, to), ...explainEnd("Arriving at", "ingress", to, from)]
    : [element("p", "quiet", "These packets neither leave nor reach a pod.")];
  const result = element("p", "verdict", element("b", tone, verdict), ` ${traffic}`);
  byId("why").replaceChildren(pairName("h2", matrix.chosen), result, ...ends);
}

function choose(pair) {
  matrix.chosen = pair;
  explain();
  matrix.draw();
}

function point(event) {
  const pair = event && matrix.pairAt(event);
  const tip = byId("tip");
  tip.hidden = !pair;
  if (pair) {
    const [, verdict, traffic] = verdictOf(matrix.plane.access(pair.from, pair.to));
    tip.replaceChildren(pairName("b", pair), element("div", "", `${verdict} ${traffic}`));
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 8)}px`;
  }
  if (pair?.from === matrix.pointed?.from && pair?.to === matrix.pointed?.to) return;
  matrix.pointed = pair;
  matrix.draw();
}

function summarise({ plane, rows, columns, shades }) {
  const pairs = { all: 0, some: 0, undecided: 0, closed: 0 };
  for (const from of rows) {
    for (const to of columns) {
      const shade = shades[plane.accessNumber(from, to)];
      if (shade) pairs[shade]++;
    }
  }
  const workloads = [...new Set([...rows, ...columns])].filter((number) => plane.parties[number].namespace !== null);
  const total = pairs.all + pairs.some + pairs.undecided + pairs.closed;
  const open = `${(pairs.all + pairs.some).toLocaleString("en")} of ${counted(total, "pair")} open`;
  const parts = [counted(workloads.length, "workload"), packet ? `${open} on ${packet.text}` : open];
  if (pairs.undecided) parts.push(`${pairs.undecided.toLocaleString("en")} undecided`);
  byId("summary").textContent = parts.join(" · ");
}

function applyFilters() {
  const plane = planes[byId("family").selectedIndex] ?? NO_PLANE;
  const [port, search] = ["port", "search"].map((id) => byId(id).value.trim().toLowerCase());
  packet = port ? parsePacket(port) : null;
  byId("port").setCustomValidity(port && !packet ? "Write tcp/443, udp/53 or icmp/8" : "");

  const chosenIn = (select) => {
    const isShown = ({ name, namespace }) => {
      if (namespace === null) return byId("outside").checked;
      return (!select.selectedIndex || namespace === select.value) && name.toLowerCase().includes(search);
    };
    return [...plane.parties.keys()].filter((number) => isShown(plane.parties[number]));
  };
  const [rows, columns] = [chosenIn(byId("from")), chosenIn(byId("to"))];
  const resized = rows.length !== matrix.rows.length || columns.length !== matrix.columns.length;
  if (plane !== matrix.plane) matrix.chosen = null;
  matrix.show(plane, rows, columns, [null, ...map.accesses.map((access) => shadeOf(access, packet))]);
  if (resized) {
    byId("zoom").value = Math.max(matrix.fittingSize(), SMALLEST_NAMED_CELL + 3) || SMALLEST_NAMED_CELL;
    matrix.scroller.scrollTo(0, 0);
  }
  byId("legend").querySelector(".all").nextSibling.textContent = packet ? "allowed" : "everything";
  byId("legend").querySelector(".some").parentNode.hidden = Boolean(packet);
  matrix.zoom(Number(byId("zoom").value));
  summarise(matrix);
  explain();
}

function start() {
  const namespaces = new Set(planes.flatMap((plane) => plane.parties.map((party) => party.namespace)));
  namespaces.delete(null);
  for (const id of ["from", "to"]) {
    byId(id).append(new Option("All", ""));
    for (const name of [...namespaces].sort()) byId(id).append(new Option(name, name));
  }
  byId("family").append(...map.planes.map(({ version }) => new Option(`IPv${version}`)));
  byId("family-field").hidden = planes.length < 2;

  const { scroller } = matrix;
  const arrows = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  byId("filters").addEventListener("input", applyFilters);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("extent").addEventListener("click", (event) => choose(matrix.pairAt(event)));
  byId("extent").addEventListener("mousemove", point);
  byId("extent").addEventListener("mouseleave", () => point(null));
  scroller.addEventListener("scroll", () => matrix.draw());
  scroller.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(arrows, event.key)) return;
    event.preventDefault();
    choose(matrix.step(...arrows[event.key]));
  });
  applyFilters();
  new ResizeObserver(() => matrix.draw()).observe(scroller);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => matrix.draw());
}

start();
