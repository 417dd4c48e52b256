
const matrix = new Matrix();

// The rows and columns that a view's filters leave, and how many pairs of each shade they are about.
// A search keeps the matches' callers and what they call.
function selection(view) {
  const { plane, settings, shade } = view;
  const inNamespace = (wanted) =>
    [...plane.parties.keys()].filter((party) => {
      const { kind, namespace } = plane.parties[party];
      return kind === "outside" ? settings.outside : !wanted || namespace === wanted;
    });
  const matches = view.search ? new Set(plane.search(view.search)) : null;
  const [rows, columns] = [inNamespace(settings.from), inNamespace(settings.to)];
  const [shownRows, shownColumns] = [rows, columns].map(() => new Uint8Array(plane.parties.length));
  const pairs = { unguarded: 0, all: 0, some: 0, undecided: 0, closed: 0 };
  for (const from of rows) {
    for (const to of matches && !matches.has(from) ? columns.filter((to) => matches.has(to)) : columns) {
      const found = shade(from, to);
      if (found) pairs[found]++;
      if (isOpen(found) || !settings.open) shownRows[from] = shownColumns[to] = 1;
    }
  }
  const shown = { rows: rows.filter((party) => shownRows[party]), columns: columns.filter((party) => shownColumns[party]) };
  return { ...shown, pairs, hasNoMatch: matches?.size === 0 };
}

function summarise(view, { rows, columns, pairs }) {
  const workloads = new Set([...rows, ...columns].filter((party) => party < view.plane.endpoints));
  const open = pairs.unguarded + pairs.all + pairs.some;
  const share = `${open.toLocaleString("en")} of ${counted(open + pairs.undecided + pairs.closed, "pair")} open`;
  const parts = [counted(workloads.size, "workload"), view.port ? `${share} on ${view.port.text}` : share];
  if (pairs.undecided) parts.push(`${pairs.undecided.toLocaleString("en")} undecided`);
  return parts.join(" · ");
}

function showGrid(view) {
  const selected = selection(view);
  const { rows, columns, hasNoMatch } = selected;
  const isSame = (a, b) => a.length === b.length && a.every((party, index) => party === b[index]);
  const isReshaped = !isSame(rows, matrix.rows) || !isSame(columns, matrix.columns);
  const isEmpty = !rows.length || !columns.length;
  byId("matrix").hidden = isEmpty;
  byId("nothing").hidden = !isEmpty;
  byId("nothing").textContent = hasNoMatch ? `No match for “${view.search}”.` : "Nothing is open here.";
  byId("summary").textContent = hasNoMatch ? "No match" : summarise(view, selected);
  byId("legend").querySelector(".all").nextSibling.textContent = view.port ? "allowed" : "everything";
  byId("legend").querySelector(".some").parentNode.hidden = Boolean(view.port);

  matrix.show(view, rows, columns);
  if (isReshaped) matrix.scroller.scrollTo(0, 0);
  byId("zoom").value = Number(view.settings.zoom) || Math.max(matrix.fittingSize(), SMALLEST_NAMED_CELL + 3) || SMALLEST_NAMED_CELL;
  matrix.zoom(Number(byId("zoom").value));
  showChosen(view);
}

function showChosen(view) {
  const [from, to] = [view.settings.source, view.settings.destination].map((name) => view.plane.numbers.get(name));
  matrix.chosen = from === undefined || to === undefined ? null : { from, to };
  matrix.reveal();
  matrix.draw();
  if (!matrix.chosen) return byId("why").replaceChildren();
  const [tone, verdict, ports] = verdictOf(view, from, to);
  byId("why").replaceChildren(
    element("h2", "", view.link(view.name(from)), " → ", view.link(view.name(to))),
    element("p", "verdict", element("b", tone, verdict), ` ${ports}`),
    ...notesOn(view, from, to),
    explanation(view, from, to),
  );
}

function point(event) {
  const pair = event && matrix.pairAt(event);
  const [tip, { view }] = [byId("tip"), matrix];
  tip.hidden = !pair;
  if (pair) {
    const [, verdict, ports] = verdictOf(view, pair.from, pair.to);
    tip.replaceChildren(element("b", "", `${view.name(pair.from)} → ${view.name(pair.to)}`), element("div", "", `${verdict} ${ports}`));
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 8)}px`;
  }
  if (pair?.from === matrix.pointed?.from && pair?.to === matrix.pointed?.to) return;
  matrix.pointed = pair;
  matrix.draw();
}
