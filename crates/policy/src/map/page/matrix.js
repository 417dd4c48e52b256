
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

  // `rows` and `columns` are numbers of parties.
  show(view, rows, columns) {
    Object.assign(this, { view, plane: view.plane, rows, columns, pointed: null });
    const pen = this.canvas.getContext("2d");
    pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    for (const [edge, parties] of Object.entries({ row: rows, column: columns })) {
      const longest = parties.reduce((most, party) => Math.max(most, pen.measureText(view.name(party)).width), 50);
      byId("matrix").style.setProperty(`--${edge}-label`, `min(${Math.ceil(longest) + 14}px, var(--most-${edge}-label))`);
    }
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

  // The row and column of the chosen cell if it is in view, and else null.
  chosenPlace() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.scroller;
    const [row, column] = [this.rows.indexOf(this.chosen?.from), this.columns.indexOf(this.chosen?.to)];
    const isInView = (index, start, room) => index >= 0 && (index + 1) * this.size > start && index * this.size < start + room;
    return isInView(row, scrollTop, clientHeight) && isInView(column, scrollLeft, clientWidth) ? [row, column] : null;
  }

  // The pair that a key leads to; null for any other key. Without a chosen cell in view, keys start from the first that is.
  pairAfter({ key, ctrlKey, shiftKey }) {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.scroller;
    const chosen = this.chosenPlace();
    const [row, column] = chosen ?? [scrollTop, scrollLeft].map((start) => Math.ceil(start / this.size));
    const [down, across] = [clientHeight, clientWidth].map((room) => Math.max(1, Math.floor(room / this.size) - 1));
    const step = chosen ? (ctrlKey ? 10 : 1) : 0;
    const page = (sign) => (shiftKey ? [row, column + sign * across] : [row + sign * down, column]);
    const moves = {
      ArrowUp: () => [row - step, column],
      ArrowDown: () => [row + step, column],
      ArrowLeft: () => [row, column - step],
      ArrowRight: () => [row, column + step],
      PageUp: () => page(-1),
      PageDown: () => page(1),
      Home: () => [ctrlKey ? 0 : row, 0],
      End: () => [ctrlKey ? Infinity : row, Infinity],
      ...(!ctrlKey && { n: () => this.nextOpen(row, column - (chosen ? 0 : 1), 1), p: () => this.nextOpen(row, column, -1) }),
    };
    if (!Object.hasOwn(moves, key)) return null;
    const [toRow, toColumn] = moves[key]();
    const at = (list, index) => list[Math.max(0, Math.min(list.length - 1, index))];
    return { from: at(this.rows, toRow), to: at(this.columns, toColumn) };
  }

  // The nearest cell that is not closed, in reading order or against it.
  nextOpen(row, column, by) {
    const width = this.columns.length;
    for (let index = row * width + column + by; index >= 0 && index < this.rows.length * width; index += by) {
      const place = [Math.floor(index / width), index % width];
      if (isOpen(this.view.shade(this.rows[place[0]], this.columns[place[1]]))) return place;
    }
    return [row, column];
  }

  // Scrolls no further than it takes to show the chosen cell.
  reveal() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.scroller;
    const [row, column] = [this.rows.indexOf(this.chosen?.from), this.columns.indexOf(this.chosen?.to)];
    const start = (index, now, room) => Math.min(index * this.size, Math.max(now, (index + 1) * this.size - room));
    if (row >= 0 && column >= 0) this.scroller.scrollTo(start(column, scrollLeft, clientWidth), start(row, scrollTop, clientHeight));
  }

  inView(list, start, room) {
    const first = Math.floor(start / this.size);
    const parties = list.slice(first, Math.ceil((start + room) / this.size));
    return parties.map((party, index) => ({ party, at: (first + index) * this.size - start }));
  }

  draw() {
    if (!this.view) return;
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
    const colours = Object.fromEntries(["unguarded", "all", "some", "undecided", "closed"].map((name) => [name, colour(name)]));
    for (const row of rows) {
      const shadeAt = (index) => this.view.shade(row.party, columns[index].party);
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
      const label = named ? partyLabel(this.view, party) : element("div", "namespace", party.namespace ?? "outside");
      label.classList.toggle("current", named && [this.chosen?.[end], this.pointed?.[end]].includes(number));
      Object.assign(label.style, { [edge]: `${at}px`, lineHeight: `${Math.max(this.size, SMALLEST_NAMED_CELL)}px` });
      labels.push(label);
      free = at + SMALLEST_NAMED_CELL + 2;
    });
    return labels;
  }
}

// The keyboard reaches a workload through the chosen cell's heading, so these are no tab stops.
function partyLabel(view, { name, namespace }) {
  const prefix = namespace === null ? "" : `${namespace}/`;
  const label = element("a", prefix ? "" : "outside", element("span", "namespace", prefix), element("span", "", name.slice(prefix.length)));
  return Object.assign(label, { title: name, tabIndex: -1, href: view.elsewhere({ workload: name }) });
}
