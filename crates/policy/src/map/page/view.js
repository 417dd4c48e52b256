
const planes = map.planes.map((plane) => new Plane(plane));
const NO_PLANE = new Plane({ version: 4, parties: [], endpoints: 0 });

// All that the page shows is in its address, after the `#`. These are the keys, with what their absence means.
const DEFAULTS = {
  view: "",
  workload: "",
  search: "",
  port: "",
  family: "",
  from: "",
  to: "",
  zoom: "",
  open: "1",
  outside: "1",
  source: "",
  destination: "",
};

class View {
  constructor(settings) {
    this.settings = settings;
    this.search = settings.search.trim();
    this.port = parsePort(settings.port.trim());
    // An address, a kind of ICMP or a workload may exist in one family only.
    const implied = parseAddress(this.search)?.version ?? { 1: 4, 58: 6 }[this.port?.protocol];
    const ofVersion = (version) => planes.find((plane) => plane.version === version);
    const has = (plane) => plane && (!settings.workload || plane.numbers.has(settings.workload));
    this.plane = [ofVersion(implied), ofVersion(Number(settings.family)), ...planes].find(has) ?? planes[0] ?? NO_PLANE;
    this.shade = this.plane.shader(this.port);
  }

  static ofAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    return new View(Object.fromEntries(Object.entries(DEFAULTS).map(([key, absent]) => [key, given.get(key) ?? absent])));
  }

  // The address of this view with some settings changed.
  with(changes) {
    const changed = Object.entries({ ...this.settings, ...changes }).filter(([key, value]) => value !== DEFAULTS[key]);
    return `#${new URLSearchParams(changed).toString().replaceAll("%2F", "/")}`;
  }

  // The address of another view, on the same port and in the same family.
  elsewhere(settings) {
    return this.with({ ...DEFAULTS, port: this.settings.port, family: this.settings.family, ...settings });
  }

  name(party) {
    return this.plane.parties[party].name;
  }

  link(name) {
    return Object.assign(element("a", "", name), { href: this.elsewhere({ workload: name }) });
  }
}

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.flat());
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// A button that gives way to what `make` returns.
function moreButton(text, make) {
  const button = element("button", "", text);
  button.addEventListener("click", () => {
    const place = button.closest(".more") ?? button;
    const made = make();
    place.replaceWith(...made);
    made[0].tabIndex = -1;
    made[0].focus({ preventScroll: true });
  });
  return button;
}

// `a, b, c and 3 more`, which opens.
function firstFew(items, shown = 4) {
  if (items.length <= shown + 1) return [items.join(", ")];
  const rest = () => [element("span", "", `, ${items.slice(shown).join(", ")}`)];
  return [items.slice(0, shown).join(", "), element("span", "more", " ", moreButton(`and ${items.length - shown} more`, rest))];
}

// A list that shows its first rows, and more on request. A row is made only when it is shown.
function rowList(items, makeRow, shown = 15) {
  const rows = (start, end) => {
    const left = items.length - end;
    if (left <= 3) return items.slice(start).map(makeRow);
    const more = moreButton(`and ${left.toLocaleString("en")} more`, () => rows(end, end + 500));
    return [...items.slice(start, end).map(makeRow), element("li", "more", more)];
  };
  return element("ul", "rows", rows(0, shown));
}

// A disclosure whose content is made when it first opens.
function disclosure(className, summary, make) {
  const details = element("details", className, element("summary", "", summary));
  details.addEventListener("toggle", () => details.append(...make()), { once: true });
  return details;
}
