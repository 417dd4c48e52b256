
let current = null;

function render(view) {
  current = view;
  const { settings } = view;
  const isGrid = settings.view === "matrix";
  for (const id of ["search", "port", "from", "to"]) {
    if (byId(id).value !== settings[id]) byId(id).value = settings[id];
  }
  for (const id of ["open", "outside"]) byId(id).checked = Boolean(settings[id]);
  byId("family").value = view.plane.version;
  const hint = settings.port.trim() && !view.port ? "This is no port, so all are shown. Write tcp/443, 53/UDP, icmp/8, icmp/3/4 or ip/47." : "";
  byId("port").setCustomValidity(hint);
  byId("port-hint").textContent = hint;

  byId("overview-link").href = view.elsewhere({});
  byId("matrix-link").href = isGrid ? view.with({}) : view.elsewhere({ view: "matrix", search: settings.search || settings.workload });
  byId("overview-link").ariaCurrent = !isGrid && !settings.workload && !view.search ? "page" : null;
  byId("matrix-link").ariaCurrent = isGrid ? "page" : null;
  for (const control of document.querySelectorAll(".for-matrix")) control.hidden = !isGrid;
  byId("grid").hidden = !isGrid;
  byId("tip").hidden = true;
  byId("lists").hidden = isGrid;
  byId("lists").replaceChildren(...(isGrid ? [] : lists(view)));
  if (isGrid) showGrid(view);
  document.title = [isGrid ? "Matrix" : settings.workload, "Who reaches whom"].filter(Boolean).join(" · ");
}

// What the last change came from. Each run of changes to one control, or of moves between cells, is one step for Back.
let lastControl = null;
let pending = null;

// Browsers refuse a page that changes its address as often as a held key repeats, so the address follows a moment later.
function change(control, changes) {
  const address = current.with(changes);
  clearTimeout(pending);
  if (control === lastControl) {
    pending = setTimeout(() => history.replaceState(null, "", address), 150);
  } else {
    history.replaceState(null, "", current.with({}));
    history.pushState(null, "", address);
  }
  lastControl = control;
  return new View({ ...current.settings, ...changes });
}

function choose({ from, to }) {
  current = change(matrix, { source: current.name(from), destination: current.name(to) });
  showChosen(current);
}

// A link was followed, or Back or Forward was used. The element that had the focus may be gone afterwards.
function follow() {
  clearTimeout(pending);
  lastControl = null;
  const hadFocus = document.activeElement;
  render(View.ofAddress());
  if (hadFocus.checkVisibility() && hadFocus !== document.body) return;
  const start = byId("grid").hidden ? Object.assign(byId("lists").querySelector("h2"), { tabIndex: -1 }) : matrix.scroller;
  start.focus({ preventScroll: true });
}

function describeScope() {
  const { sources, staged, namespaces } = map.about;
  const badge = (text) => element("span", "badge", text);
  const more = sources.length > 2 ? ` and ${sources.length - 2} more` : "";
  return [
    ...(sources.length ? [element("span", "", sources.slice(0, 2).join(", "), more)] : []),
    ...(staged ? [badge("staged policies count as enforced")] : []),
    ...(namespaces.length ? [badge(`only ${namespaces.length > 3 ? counted(namespaces.length, "namespace") : namespaces.join(", ")}`)] : []),
  ];
}

function start() {
  byId("scope").append(...describeScope());
  const namespaces = new Set(planes.flatMap((plane) => plane.parties.map((party) => party.namespace)));
  namespaces.delete(null);
  for (const id of ["from", "to"]) {
    byId(id).append(new Option("All", ""), ...[...namespaces].sort().map((name) => new Option(name, name)));
  }
  byId("family").append(...planes.map(({ version }) => new Option(`IPv${version}`, version)));
  byId("family-field").hidden = planes.length < 2;

  byId("filters").addEventListener("input", ({ target }) => {
    render(change(target, { [target.id]: target.type === "checkbox" ? (target.checked ? "1" : "") : target.value }));
  });
  byId("search").addEventListener("keydown", ({ key }) => {
    if (key !== "Enter") return;
    if (!byId("grid").hidden) return matrix.scroller.focus();
    const [first] = current.search ? current.plane.search(current.search) : [];
    if (first === undefined) return;
    byId("search").blur();
    leave();
    location.hash = current.elsewhere({ workload: current.name(first), family: planes.length > 1 ? `${current.plane.version}` : "" });
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    byId("search").select();
    byId("search").focus();
  });
  document.addEventListener("click", ({ target }) => target.closest("a") && leave());

  const { scroller } = matrix;
  byId("extent").addEventListener("click", (event) => matrix.pairAt(event) && choose(matrix.pairAt(event)));
  byId("extent").addEventListener("mousemove", point);
  byId("extent").addEventListener("mouseleave", () => point(null));
  scroller.addEventListener("scroll", () => matrix.draw());
  scroller.addEventListener("keydown", (event) => {
    const pair = !event.altKey && !event.metaKey && matrix.pairAfter(event);
    if (!pair) return;
    event.preventDefault();
    choose(pair);
  });
  addEventListener("hashchange", follow);
  render(View.ofAddress());
  new ResizeObserver(() => matrix.draw()).observe(scroller);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => matrix.draw());
}

// Before a link is followed, Back gets the view as it is now.
function leave() {
  clearTimeout(pending);
  history.replaceState(null, "", current.with({}));
}

start();
