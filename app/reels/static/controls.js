// The controls on a reel's card. They show what the reel was asked for, and ask for a new cut.

import { html } from "../js/dom.js";

/** A reel's controls as they are until someone sets them. Its shape is apart, since that needs no new cut. */
export const UNSET = {
  seconds: null,
  brief: "",
  pace: "normal",
  playful: false,
  captions: true,
  openOn: null,
  endOn: null,
  leaveOut: [],
  holds: {},
  uploadId: null,
};

const PACES = [
  ["fast", "Fast"],
  ["normal", "Normal"],
  ["calm", "Calm"],
];

export const controlsOf = (asked) => Object.fromEntries(Object.keys(UNSET).map((name) => [name, asked[name]]));

const field = (label, control) => html("label", {}, label, control);
const input = (attributes) => html("input", attributes);
const box = (label, name, checked, value) =>
  html("label", { class: "reel-choice" }, input({ type: "checkbox", name, value, checked: checked && "" }), label);
const group = (legend, children) => children.length > 0 && html("fieldset", {}, html("legend", {}, legend), children);

function select(name, chosen, options) {
  const option = ([value, label]) => html("option", { value, selected: value === (chosen ?? "") && "" }, label);
  return html("select", { name }, options.map(option));
}

function labelOf({ type, hop, people, photoId }, shots) {
  const photos = [...new Set(shots.filter((shot) => shot.hop === hop).map((shot) => shot.photoId))];
  const close = people.length ? `Close on ${people.join(" and ")}` : "A detail";
  const what = { GV: "The whole photo", CUTAWAY: close, SOT: "The caption" }[type];
  return `${what} (hop ${hop}${photos.length > 1 ? `, photo ${photos.indexOf(photoId) + 1}` : ""})`;
}

/**
 * `shots` are all that the search has, and `played` the ids of those in the present cut. `send` gets the
 * controls and any new audio files.
 */
export function controlsForm(asked, shots, played, action, send) {
  const labels = new Map(shots.map((shot) => [shot.id, labelOf(shot, shots)]));
  // A control that was set over REST or by a command may hold words in place of an id.
  const label = (name) => labels.get(name) ?? `“${name}”`;
  const pictures = shots.filter(({ type }) => type !== "SOT").map(({ id }) => id);
  const shotChoice = (name) => {
    const names = [...new Set([...pictures, asked[name]])].filter(Boolean);
    return select(name, asked[name], [["", "The editor’s choice"], ...names.map((each) => [each, label(each)])]);
  };
  const hops = new Map(shots.filter(({ type }) => type === "GV").map(({ hop, people }) => [hop, people]));
  const seconds = (name, value, min) =>
    input({ name, type: "number", min, max: 180, step: "any", value, placeholder: "Automatic" });
  const removable = [...new Set([...asked.leaveOut, ...played.filter((id) => labels.has(id))])];

  function submit(event) {
    event.preventDefault();
    const data = new FormData(event.target);
    const held = [...hops.keys()].map((hop) => [hop, Number(data.get(`hop${hop}`))]);
    const controls = {
      seconds: Number(data.get("seconds")) || null,
      brief: data.get("brief").trim(),
      pace: data.get("pace"),
      playful: data.has("playful"),
      captions: data.has("captions"),
      openOn: data.get("openOn") || null,
      endOn: data.get("endOn") || null,
      leaveOut: data.getAll("leaveOut"),
      holds: Object.fromEntries(held.filter(([, time]) => time)),
      uploadId: data.get("uploadId"),
    };
    send(controls, [...event.target.elements.audio.files]);
  }

  return html(
    "form",
    { class: "reel-order", onsubmit: submit },
    field("Seconds", seconds("seconds", asked.seconds, 5)),
    field("Pace", select("pace", asked.pace, PACES)),
    html("div", {}, box("Playful titles", "playful", asked.playful)),
    html("div", {}, box("Quote captions", "captions", asked.captions)),
    field("First shot", shotChoice("openOn")),
    field("Last shot", shotChoice("endOn")),
    group(
      "Seconds for each hop",
      [...hops].map(([hop, people]) => field(`Hop ${hop}: ${people.join(" and ")}`, seconds(`hop${hop}`, asked.holds[hop], 1.5))),
    ),
    group(
      "Leave out",
      removable.map((name) => box(label(name), "leaveOut", asked.leaveOut.includes(name), name)),
    ),
    field("Brief", input({ name: "brief", maxlength: 1000, value: asked.brief, placeholder: "What it is about" })),
    asked.uploadId && box("Keep its audio", "uploadId", true, asked.uploadId),
    field(
      asked.uploadId ? "Audio clips to use instead" : "Audio clips (optional)",
      input({ name: "audio", type: "file", accept: "audio/*", multiple: "" }),
    ),
    html("button", { class: "button" }, action),
  );
}
