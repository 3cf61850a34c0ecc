// Controls for a value, made from its JSON Schema. The server says whether what is typed fits.

import { html, icon } from "../js/dom.js";

export const spaced = (name) => name.replaceAll("_", " ");

const optionsOf = (schema) => schema.anyOf?.flatMap(optionsOf) ?? [schema];
const isObject = (value) => value !== null && typeof value === "object";

/** A value as people read it. */
export function spell(value) {
  if (value === null || value === undefined) return "Not stated";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value)) return value.map(spell).join(value.some(isObject) ? "\n" : "; ") || "None";
  if (!isObject(value)) return String(value) || "Empty";
  const stated = Object.entries(value).filter(([, part]) => part !== null);
  // Words speak for themselves, and anything else needs its name.
  return stated.map(([name, part]) => (typeof part === "string" ? part : `${spaced(name)}: ${spell(part)}`)).join(" · ") || "None";
}

/** Gives the `element`, and `read()`, which throws an Error that can be shown. Empty controls read as null. */
export function editorFor(schema, value, label) {
  const options = optionsOf(schema).filter(({ type }) => type !== "null");
  const only = options.length === 1 ? options[0] : {};
  if (only.enum || only.type === "boolean") return choice(only.enum ?? [true, false], value, label);
  if (only.type === "array" && !only.prefixItems) return list(only.items, value ?? [], label);
  if (only.type === "object" && !only.additionalProperties) return group(only, value ?? {}, label);
  const labelled = (control, read) => ({ element: html("label", { class: "field" }, label, control), read });
  if (only.type === "integer" || only.type === "number") {
    const input = html("input", { type: "number", step: only.type === "integer" ? 1 : "any", value });
    return labelled(input, () => (input.value === "" ? null : input.valueAsNumber));
  }
  const text = html("textarea", { rows: 1, dir: "auto" });
  if (only.type === "string") {
    text.value = value ?? "";
    return labelled(text, () => text.value.trim() || null);
  }
  text.value = value === null || value === undefined ? "" : JSON.stringify(value, null, 2);
  label += ", as JSON";
  return labelled(text, () => JSON.parse(text.value.trim() || "null"));
}

function choice(values, value, label) {
  const all = [...new Set([...values, null])];
  const select = html("select", {}, all.map((each) => new Option(spell(each))));
  select.selectedIndex = all.indexOf(value ?? null);
  return { element: html("label", { class: "field" }, label, select), read: () => all[select.selectedIndex] };
}

function group({ properties, required }, value, label) {
  const parts = Object.entries(properties).map(([name, schema]) => [name, editorFor(schema, value[name], spaced(name))]);
  const legend = html("legend", { class: "unseen" }, label);
  const read = () => {
    const entries = parts.map(([name, editor]) => [name, editor.read()]);
    return Object.fromEntries(entries.filter(([name, part]) => part !== null || required.includes(name)));
  };
  return { element: html("fieldset", { class: "editor-group" }, legend, parts.map(([, { element }]) => element)), read };
}

function list(schema, values, label) {
  const items = new Set();
  const rows = html("ol");
  const add = html("button", { type: "button", class: "chip" }, "Add an item");

  function append(value) {
    const editor = editorFor(schema, value, "Item");
    const onclick = () => {
      items.delete(editor);
      row.remove();
      add.focus();
    };
    const remove = html("button", { type: "button", class: "button is-round", "aria-label": "Remove this item", onclick }, icon("close"));
    const row = html("li", {}, editor.element, remove);
    items.add(editor);
    rows.append(row);
    return row;
  }

  values.forEach((value) => append(value));
  add.addEventListener("click", () => append(null).querySelector("input, select, textarea, button").focus());
  return {
    element: html("fieldset", { class: "editor-list" }, html("legend", { class: "unseen" }, label), rows, add),
    read: () => [...items].map((editor) => editor.read()).filter((item) => item !== null),
  };
}
