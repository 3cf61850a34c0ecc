// Choosing a schema, and editing it as fields or as JSON. One that is not edited is sent as it came.

import { get, post, put, remove } from "../js/api.js";
import { html, icon } from "../js/dom.js";
import { toast } from "../js/notices.js";
import { API } from "./evidence.js";

const SECTIONS = { document: "Document", per_image: "Pictures", per_audio: "Recordings" };
const BLANK = { name: "My questions", instructions: "Use null for what the files do not say: never guess.", jsonSchema: { type: "object", properties: {} } };

const orNull = (type) => ({ type: [type, "null"] });
const record = (properties) => ({ type: "object", properties, required: Object.keys(properties) });

/** Each kind of answer: its label, its schema, and what the words between commas are, if it takes any. */
const KINDS = {
  text: ["Text", () => orNull("string")],
  number: ["A number", () => orNull("number")],
  flag: ["Yes or no", () => orNull("boolean")],
  date: ["A date", () => ({ ...orNull("string"), format: "date" })],
  choice: ["One of", (words) => ({ enum: [...words, null] }), "Choices"],
  list: ["A list", () => ({ type: "array", items: { type: "string" } })],
  rows: ["Rows", (words) => ({ type: "array", items: record(Object.fromEntries(words.map((word) => [word, orNull("string")]))) }), "Columns"],
};

function kindOf({ description, ...schema }) {
  if (schema.enum?.every((each) => each === null || (typeof each === "string" && !each.includes(",")))) return ["choice", schema.enum.filter(Boolean)];
  const columns = Object.entries(schema.items?.properties ?? {});
  if (columns.length && columns.every(([, column]) => kindOf(column)[0] === "text")) return ["rows", columns.map(([name]) => name)];
  const plain = JSON.stringify(typeof schema.type === "string" && schema.type !== "array" ? { ...schema, ...orNull(schema.type) } : schema);
  return [Object.keys(KINDS).find((kind) => JSON.stringify(KINDS[kind][1]([])) === plain) ?? "other", []];
}

/** Null if the schema has more to it than the fields can show. */
function fieldsOf({ jsonSchema, justifications = {} }) {
  const sections = Object.entries(jsonSchema?.properties ?? { unknown: null });
  if (!sections.every(([name, section]) => name in SECTIONS && section?.properties)) return null;
  const fields = sections.flatMap(([section, { properties, required = [] }]) =>
    Object.entries(properties).map(([name, schema]) => ({ section, name, schema, isOptional: !required.includes(name), why: justifications[`${section}.${name}`] })),
  );
  return fields.filter(({ why }) => why).length === Object.keys(justifications).length ? fields : null;
}

function select(labels, chosen) {
  return html("select", {}, Object.entries(labels).map(([value, label]) => new Option(label, value, false, value === chosen)));
}

function fieldRow({ section = "document", name = "", schema = orNull("string"), isOptional, why }, onRemove) {
  const [kind, words] = kindOf(schema);
  const labels = Object.fromEntries(Object.entries(KINDS).map(([value, [label]]) => [value, label]));
  const controls = {
    name: html("input", { value: name, maxlength: 64, dir: "auto" }),
    question: html("input", { value: schema.description ?? "", dir: "auto" }),
    section: select(SECTIONS, section),
    kind: select(kind === "other" ? { other: "As in the JSON", ...labels } : labels, kind),
    words: html("input", { value: words.join(", "), dir: "auto" }),
    cites: html("input", { type: "checkbox", checked: Boolean(why) && why.enabled !== false && "" }),
  };
  const field = (label, control) => html("label", { class: `field is-${control}` }, html("span", {}, label), controls[control]);
  const wordsField = field("", "words");
  const adapt = () => {
    const meaning = KINDS[controls.kind.value]?.[2];
    wordsField.hidden = !meaning;
    wordsField.firstChild.textContent = `${meaning}, between commas`;
  };
  const element = html(
    "li",
    { onchange: adapt },
    field("Field", "name"),
    field("Question", "question"),
    field("About", "section"),
    field("Answer", "kind"),
    html("label", { class: "schema-cites" }, controls.cites, "Cite"),
    html("button", { type: "button", class: "button is-round", "aria-label": "Remove this field", onclick: onRemove }, icon("trash")),
    wordsField,
  );
  adapt();

  function read() {
    const given = controls.words.value.split(",").map((word) => word.trim()).filter(Boolean);
    const [, make, meaning] = KINDS[controls.kind.value] ?? [];
    if (meaning && !given.length) throw new Error(`Give the ${meaning.toLowerCase()} of the field “${controls.name.value}”.`);
    const isSame = !make || (controls.kind.value === kind && String(given) === String(words));
    return {
      section: controls.section.value,
      name: controls.name.value.trim(),
      schema: { ...(isSame ? schema : make(given)), description: controls.question.value.trim() || undefined },
      isOptional,
      why: controls.cites.checked ? { ...why, enabled: true } : undefined,
    };
  }
  return { element, read };
}

export class Builder {
  #rows = new Set();
  #schemas = [];
  /** As it was last chosen or switched to. Null once it has been edited. */
  #untouched = null;
  #shown = BLANK;

  constructor(form, onChange) {
    this.controls = form.elements;
    this.root = form.querySelector("[data-builder]");
    this.onChange = onChange;
    this.root.addEventListener("input", ({ target }) => {
      if (!["schema", "view"].includes(target.name)) this.#untouched = null;
    });
    this.root.addEventListener("change", ({ target }) => this.#attempt(() => this.#changed(target)));
    this.#part("add").addEventListener("click", () => this.#add({ why: {} }).querySelector("input").focus());
    this.#part("save").addEventListener("click", () => this.#attempt(() => this.#save()));
    this.#part("delete").addEventListener("click", () => this.#attempt(() => this.#delete()));
  }

  /** Lists the schemas, and shows that `definition` or else the one with that id. */
  async load(definition, id = "overview") {
    this.#schemas = await get(`${API}/schemas`);
    const options = this.#schemas.map((schema) => new Option(schema.name, schema.id));
    this.controls.schema.replaceChildren(...options, new Option("New schema", ""));
    this.controls.schema.value = definition ? (this.#schemas.find(({ name }) => name === definition.name)?.id ?? "") : id;
    this.#show(definition ?? this.#chosen());
    this.onChange();
  }

  /** Throws an Error that can be shown. */
  read() {
    if (this.#untouched) return this.#untouched;
    if (this.controls.view.value === "json") {
      try {
        return JSON.parse(this.controls.json.value);
      } catch (error) {
        throw new Error(`The schema is not valid JSON. ${error.message}`);
      }
    }
    const sections = {};
    const justifications = {};
    for (const { section, name, schema, isOptional, why } of [...this.#rows].map((row) => row.read())) {
      if (!name && !schema.description) continue;
      if (!name) throw new Error(`Give a name to the field that asks “${schema.description}”.`);
      const own = (sections[section] ??= { ...this.#shown.jsonSchema.properties[section], ...record({}) });
      if (Object.hasOwn(own.properties, name)) throw new Error(`Two fields are called “${name}”.`);
      own.properties[name] = schema;
      if (!isOptional) own.required.push(name);
      if (why) justifications[`${section}.${name}`] = why;
    }
    const { name, instructions } = this.controls;
    return { name: name.value, instructions: instructions.value, jsonSchema: { ...this.#shown.jsonSchema, ...record(sections) }, justifications };
  }

  #part(name) {
    return this.root.querySelector(`[data-${name}]`);
  }

  #chosen() {
    const { id, builtIn, ...definition } = this.#schemas.find((schema) => schema.id === this.controls.schema.value) ?? BLANK;
    return definition;
  }

  #isSaved() {
    return this.#schemas.some(({ id, builtIn }) => id === this.controls.schema.value && !builtIn);
  }

  async #attempt(step) {
    this.#part("schema-error").textContent = "";
    try {
      await step();
    } catch (problem) {
      this.#part("schema-error").textContent = problem.message;
    }
    this.onChange();
  }

  #changed(control) {
    if (control.name === "schema") return this.#show(this.#chosen());
    if (control.name !== "view") return;
    // What is on screen is still the other view, and it stays if it cannot be read.
    const wanted = control.value;
    this.controls.view.value = wanted === "json" ? "fields" : "json";
    const definition = this.read();
    this.controls.view.value = wanted;
    this.#show(definition);
    if (this.controls.view.value !== wanted) throw new Error("This schema can be edited only as JSON.");
  }

  #show(definition) {
    const fields = fieldsOf(definition ?? {});
    const { view, name, instructions, json } = this.controls;
    this.#shown = this.#untouched = definition;
    if (!fields) view.value = "json";
    this.#part("as-json").hidden = view.value !== "json";
    this.#part("as-fields").hidden = this.#part("add").hidden = view.value === "json";
    this.#part("delete").hidden = !this.#isSaved();
    [name.value, instructions.value] = [definition?.name ?? "", definition?.instructions ?? ""];
    json.value = JSON.stringify(definition, null, 2);
    this.#rows.clear();
    this.#part("fields").replaceChildren();
    for (const field of fields?.length ? fields : [{ why: {} }]) this.#add(field);
  }

  #add(field) {
    const row = fieldRow(field, () => {
      this.#rows.delete(row);
      row.element.remove();
      this.#untouched = null;
      this.#part("add").focus();
      this.onChange();
    });
    this.#rows.add(row);
    this.#part("fields").append(row.element);
    return row.element;
  }

  /** Under a new name it is a new schema. */
  async #save() {
    const definition = this.read();
    const replaces = this.#isSaved() && definition.name === this.#chosen().name;
    const saved = replaces ? await put(`${API}/schemas/${this.controls.schema.value}`, definition) : await post(`${API}/schemas`, definition);
    await this.load(null, saved.id);
    toast("The schema is saved.");
  }

  async #delete() {
    if (!confirm("Delete this schema? The tables that were made with it stay.")) return;
    await remove(`${API}/schemas/${this.controls.schema.value}`);
    await this.load();
    this.controls.schema.focus();
  }
}
