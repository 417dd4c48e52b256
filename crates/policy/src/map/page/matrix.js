
// Below this many pixels a cell has no room for a name, and the edges name namespaces instead.
const SMALLEST_NAMED_CELL = 13;

// Draws only the cells that are in view, so a million of them scroll as a hundred do.
class Matrix {
  constructor() {
    this.scroller = byId("scroller");
    this.canvas = byId("cells");
    this.size = 24;
    this.rows = [];
    this.columns = [];
    this.chosen = null;
    this.pointed = null;
  }

  // `rows` and `columns` are numbers of parties; `shades` has a colour's name for each access number.
  show(plane, rows, columns, shades) {
    Object.assign(this, { plane, rows, columns, shades, pointed: null });
    const longest = plane.parties.reduce((most, party) => Math.max(most, party.name.length), 8);
    byId("matrix").style.setProperty("--label", `${Math.min(16 + longest * 7, 170)}px`);
    byId("nothing").hidden = rows.length > 0 && columns.length > 0;
  }

  // The size at which everything is in view.
  fittingSize() {
    const { offsetWidth, offsetHeight } = this.scroller;
    return Math.floor(Math.min((offsetWidth - 20) / this.columns.length, (offsetHeight - 20) / this.rows.length));
  }

  // Keeps the top left cell where it is.
  zoom(size) {
    const scale = size / this.size;
    const [left, top] = [this.scroller.scrollLeft * scale, this.scroller.scrollTop * scale];
    this.size = size;
    const extent = byId("extent").style;
    extent.width = `${this.columns.length * size}px`;
    extent.height = `${this.rows.length * size}px`;
    this.scroller.scrollTo(left, top);
    this.draw();
  }

  pairAt({ clientX, clientY }) {
    const { left, top } = byId("extent").getBoundingClientRect();
    const from = this.rows[Math.floor((clientY - top) / this.size)];
    const to = this.columns[Math.floor((clientX - left) / this.size)];
    return from === undefined || to === undefined ? null : { from, to };
  }

  // The pair some cells away from the chosen one, scrolled into view.
  step(down, right) {
    const move = (list, party, by) => Math.max(0, Math.min(list.length - 1, list.indexOf(party) + by));
    const [row, column] = [move(this.rows, this.chosen?.from, down), move(this.columns, this.chosen?.to, right)];
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.scroller;
    const reveal = (index, start, room) => Math.min(index * this.size, Math.max(start, (index + 1) * this.size - room));
    this.scroller.scrollTo(reveal(column, scrollLeft, clientWidth), reveal(row, scrollTop, clientHeight));
    return this.rows.length && this.columns.length ? { from: this.rows[row], to: this.columns[column] } : null;
  }

  inView(list, start, room) {
    const first = Math.floor(start / this.size);
    const parties = list.slice(first, Math.ceil((start + room) / this.size));
    return parties.map((party, index) => ({ party, at: (first + index) * this.size - start }));
  }

  draw() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.scroller;
    const rows = this.inView(this.rows, scrollTop, clientHeight);
    const columns = this.inView(this.columns, scrollLeft, clientWidth);
    const style = getComputedStyle(document.body);
    const colour = (name) => style.getPropertyValue(`--${name}`);

    Object.assign(this.canvas, { width: clientWidth * devicePixelRatio, height: clientHeight * devicePixelRatio });
    Object.assign(this.canvas.style, { width: `${clientWidth}px`, height: `${clientHeight}px` });
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.drawCells(pen, rows, columns, colour);
    this.drawMarks(pen, rows, columns, colour);
    byId("rows").replaceChildren(...this.labels(rows, "top", "from"));
    byId("columns").replaceChildren(...this.labels(columns, "left", "to"));
  }

  // Neighbours of one shade are drawn as one bar.
  drawCells(pen, rows, columns, colour) {
    const colours = Object.fromEntries(["all", "some", "undecided", "closed"].map((name) => [name, colour(name)]));
    for (const row of rows) {
      const shadeAt = (index) => this.shades[this.plane.accessNumber(row.party, columns[index].party)];
      for (let start = 0, end = 1; start < columns.length; start = end++) {
        const shade = shadeAt(start);
        while (end < columns.length && shadeAt(end) === shade) end++;
        if (!shade) continue;
        pen.fillStyle = colours[shade];
        pen.fillRect(columns[start].at, row.at, (end - start) * this.size, this.size);
      }
    }
  }

  drawMarks(pen, rows, columns, colour) {
    const [width, height] = [columns, rows].map((line) => (line.at(-1)?.at ?? -this.size) + this.size);
    const across = ({ at }, thickness) => pen.fillRect(0, at, width, thickness);
    const down = ({ at }, thickness) => pen.fillRect(at, 0, thickness, height);
    if (this.size >= 6) {
      const gap = ({ party }, index, line) => (index && !this.sameNamespace(party, line[index - 1].party) ? 3 : 1);
      pen.fillStyle = colour("page");
      rows.forEach((row, index) => across(row, this.size < 10 ? 1 : gap(row, index, rows)));
      columns.forEach((column, index) => down(column, this.size < 10 ? 1 : gap(column, index, columns)));
    }
    const place = (pair) => [rows.find(({ party }) => party === pair?.from), columns.find(({ party }) => party === pair?.to)];
    pen.fillStyle = pen.strokeStyle = colour("focus");
    const [row, column] = place(this.pointed);
    pen.globalAlpha = 0.1;
    if (row) across(row, this.size);
    if (column) down(column, this.size);
    pen.globalAlpha = 1;
    pen.lineWidth = 2;
    const [top, left] = place(this.chosen);
    if (top && left) pen.strokeRect(left.at + 0.5, top.at + 0.5, this.size, this.size);
  }

  sameNamespace(a, b) {
    return this.plane.parties[a].namespace === this.plane.parties[b].namespace;
  }

  labels(line, edge, end) {
    const named = this.size >= SMALLEST_NAMED_CELL;
    const labels = [];
    let free = -Infinity;
    line.forEach(({ party: number, at }, index) => {
      const party = this.plane.parties[number];
      if (!named && (at < free || (index && this.sameNamespace(number, line[index - 1].party)))) return;
      const label = named ? partyLabel(party) : element("div", "namespace", party.namespace ?? "outside");
      label.classList.toggle("current", named && [this.chosen?.[end], this.pointed?.[end]].includes(number));
      Object.assign(label.style, { [edge]: `${at}px`, lineHeight: `${Math.max(this.size, SMALLEST_NAMED_CELL)}px` });
      labels.push(label);
      free = at + SMALLEST_NAMED_CELL + 2;
    });
    return labels;
  }
}

function partyLabel({ name, namespace }) {
  const prefix = namespace === null ? "" : `${namespace}/`;
  const label = element("div", prefix ? "" : "outside", element("span", "namespace", prefix));
  label.append(element("span", "", name.slice(prefix.length)));
  label.title = name;
  return label;
}
