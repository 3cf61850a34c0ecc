// The table of answers, one section of the schema at a time, with the keyboard's place in it.

import { html, icon } from "../js/dom.js";
import { spaced, spell } from "./editor.js";

const ROWS_AT_ONCE = 40;
const LONGEST_CELL = 300;
const STATUSES = {
  queued: "Waiting",
  running: "Reading",
  failed: "Failed",
  cancelled: "Stopped",
  skipped: "Not run",
  unreadable: "Unreadable",
  deleted: "Deleted",
};
const MARKS = { accepted: ["check", "Accepted"], corrected: ["person", "Corrected"], unsupported: ["flag", "Unsupported"] };

/** `image_2.setting` is a cell of the field `per_image.setting`. */
const pathOf = (column) => column.replace(/^(image|audio)_\d+/, "per_$1");
const ownerOf = (column) => column.split(".")[0];

export class Grid {
  #bodies = [];
  #drawing = 0;

  /** `rows` is shared with the caller, who calls `redraw` for one that has changed. */
  constructor(table, rows) {
    Object.assign(this, { table, rows, current: null });
  }

  /** A few rows at a time, so that a long table never holds up the page. */
  async draw(paths) {
    const drawing = ++this.#drawing;
    this.paths = paths;
    this.current = null;
    for (const body of this.#bodies.splice(0)) body.remove();
    this.table.style.setProperty("--fields", paths.length);
    const heading = (label) => html("th", { role: "columnheader", scope: "col" }, label);
    this.table.tHead.replaceChildren(html("tr", { role: "row" }, heading("File"), paths.map((path) => heading(this.#label(path)))));
    while (drawing === this.#drawing && this.#bodies.length < this.rows.length) {
      const bodies = this.rows.slice(this.#bodies.length, this.#bodies.length + ROWS_AT_ONCE).map((row) => this.#body(row));
      this.#bodies.push(...bodies);
      this.table.append(...bodies);
      this.#keepPlace();
      await new Promise((done) => setTimeout(done));
    }
  }

  redraw({ number }) {
    const old = this.#bodies[number - 1];
    if (!old) return;
    const body = (this.#bodies[number - 1] = this.#body(this.rows[number - 1]));
    const hadFocus = old.contains(document.activeElement);
    old.replaceWith(body);
    if (old.contains(this.current)) {
      const cells = [...body.querySelectorAll("[data-row]")];
      const wasChosen = this.current.ariaSelected;
      this.moveTo(cells.find(({ dataset }) => dataset.column === this.current.dataset.column) ?? cells[0], hadFocus);
      if (this.current) this.current.ariaSelected = wasChosen;
    }
    this.#keepPlace();
  }

  /** Only one cell is reached by Tab. */
  moveTo(cell, focus = true) {
    if (this.current) Object.assign(this.current, { tabIndex: -1, ariaSelected: null });
    this.current = cell;
    if (cell) cell.tabIndex = 0;
    if (focus) cell?.focus();
  }

  /** The cell that an arrow key, or the like, leads to. */
  cellAfter({ key, ctrlKey }) {
    const lines = [...this.table.querySelectorAll("tbody tr")];
    const [down, across] = [lines.indexOf(this.current.parentElement), this.current.cellIndex];
    const [toDown, toAcross] =
      {
        ArrowUp: [down - 1, across],
        ArrowDown: [down + 1, across],
        ArrowLeft: [down, across - 1],
        ArrowRight: [down, across + 1],
        PageUp: [down - 10, across],
        PageDown: [down + 10, across],
        Home: [ctrlKey ? 0 : down, 0],
        End: [ctrlKey ? Infinity : down, Infinity],
      }[key] ?? [];
    const within = (list, index) => list[Math.max(0, Math.min(index, list.length - 1))];
    return toDown === undefined ? null : within(within(lines, toDown).cells, toAcross);
  }

  /** The answer before or after the current one, in reading order. */
  answerAfter(step) {
    const cells = [...this.table.querySelectorAll("[data-column]")];
    return cells[cells.indexOf(this.current) + step];
  }

  #keepPlace() {
    if (!this.current?.isConnected) this.moveTo(this.table.querySelector("[data-row]"), false);
  }

  #label(path) {
    return spaced(path.split(".").slice(1).join(" · "));
  }

  #body(row) {
    const cell = (tag, attributes, ...children) =>
      html(tag, { role: tag === "th" ? "rowheader" : "gridcell", tabindex: "-1", "data-row": row.number, ...attributes }, ...children);
    const heading = (name, notes) => cell("th", { scope: "row" }, html("bdi", {}, name), notes.map((note) => html("p", { class: "fine" }, note)));
    const answer = (path, cells) => {
      const own = cells.find(({ column }) => pathOf(column) === path);
      if (!own) return cell("td", { "data-label": this.#label(path) });
      const mark = own.status === "unchecked" ? own.unsupported && "unsupported" : own.status;
      const said = mark && html("span", { class: "sheet-mark" }, icon(MARKS[mark][0]), MARKS[mark][1]);
      const value = html("span", { class: `sheet-value${own.value === null ? " fine" : ""}`, dir: "auto" }, spell(own.value).slice(0, LONGEST_CELL));
      return cell("td", { class: mark && `is-${mark}`, "data-column": own.column, "data-label": this.#label(path) }, value, said);
    };
    const cells = (row.cells ?? []).filter(({ column }) => this.paths.includes(pathOf(column)));
    const lines = [...Map.groupBy(cells, ({ column }) => ownerOf(column)).values()].map((own, place) => {
      const name = !own[0].file || own[0].file.startsWith(row.file) ? (own[0].file ?? row.file) : `${row.file} › ${own[0].file}`;
      return html("tr", { role: "row" }, heading(name, place ? [] : row.notes), this.paths.map((path) => answer(path, own)));
    });
    if (!row.cells?.length || row.status !== "done") {
      const said = [html("b", {}, STATUSES[row.status] ?? STATUSES.running), row.problem && ". ", html("span", { class: "fine" }, row.problem)];
      const status = cell("td", { class: "sheet-status", colspan: this.paths.length }, said);
      lines.splice(0, Infinity, html("tr", { role: "row", class: `is-${row.status}` }, heading(row.file, row.notes), status));
    }
    return html("tbody", { role: "rowgroup", hidden: !lines.length && "" }, lines);
  }
}
