// Taking a reel away: the choice of shape, the MP4 with its progress, the timeline and the edit list.

import { onSite, post } from "../js/api.js";
import { html, icon } from "../js/dom.js";
import { count } from "../js/format.js";
import { announce } from "../js/notices.js";
import { watch } from "./shared.js";

const FORMATS = { wide: "Wide", upright: "Upright" };
const FOOTAGE = "The server does not have this reel’s footage. Export it with “sameframe reel --footage”.";
const NO_TIMELINE = "This server cannot export a timeline, because it was installed without the “video” extra.";

/** `rights` is the card's checkbox. `atOnce` says whether to save the `mp4` or the `timeline` without a press. */
export function downloads({ id, reel, mine, videoAvailable, timelineAvailable }, player, rights, atOnce) {
  const statuses = html("div", { class: "reel-downloads", role: "status" });
  const unfree = reel.sources.filter(({ free }) => !free).length;
  rights.onchange = aimTimeline;
  const timeline = html("a", { class: "chip", download: "" }, icon("download"), "Timeline");
  const shapes = Object.entries(FORMATS).map(([format, label]) =>
    html(
      "button",
      {
        type: "button",
        class: "chip",
        "aria-pressed": String(format === player.format),
        onclick: ({ currentTarget }) => reshape(format, currentTarget),
      },
      label,
    ),
  );
  /** One row for each different MP4 that has been asked for. */
  const rows = new Map();

  const wanted = () => ({ format: player.format, rightsHeld: rights.checked });

  function aimTimeline() {
    timeline.href = onSite(`/api/reels/${id}/timeline.zip?${new URLSearchParams(wanted())}`);
  }

  function reshape(format, chosen) {
    player.reshape(format);
    for (const button of shapes) button.ariaPressed = String(button === chosen);
    aimTimeline();
  }

  async function render() {
    const asked = wanted();
    const key = JSON.stringify(asked);
    if (!rows.has(key)) rows.set(key, statuses.appendChild(html("div", { class: "reel-row" })));
    const row = rows.get(key);
    if (row.querySelector("progress")) {
      row.firstChild.textContent = `The ${asked.format} MP4 is still rendering. It will download by itself.`;
      return announce(row.firstChild.textContent);
    }
    const bar = html("progress", { "aria-label": "Rendering" });
    row.replaceChildren(`Rendering the ${asked.format} MP4…`, bar);
    try {
      const started = await post(`/api/reels/${id}/videos`, asked);
      const { file } = await watch("video", `/api/videos/${started.id}`, ({ share }) => (bar.value = share));
      const name = `Save the ${asked.format} MP4 (${(file.size / 1e6).toFixed(1)} MB)`;
      const link = html("a", { href: onSite(`/api/videos/${started.id}/reel.mp4`), download: "" }, name);
      row.replaceChildren(link, file.leftOut.length ? `It leaves out ${count(file.leftOut.length, "photo")}.` : "");
      link.click();
    } catch (problem) {
      row.replaceChildren(html("p", { class: "note is-error" }, problem.message));
    }
  }

  const offered = mine && videoAvailable;
  aimTimeline();
  if (offered && atOnce.mp4) render();
  if (offered && atOnce.timeline) {
    if (timelineAvailable) timeline.click();
    else statuses.append(html("p", { class: "note is-error" }, NO_TIMELINE));
  }
  return html(
    "div",
    { class: "reel-downloads" },
    html(
      "div",
      { class: "reel-row" },
      html("div", { class: "reel-row", role: "group", "aria-label": "Shape" }, shapes),
      offered && html("button", { type: "button", class: "chip", onclick: render }, icon("download"), "MP4"),
      mine && timelineAvailable && timeline,
      html("a", { class: "chip", href: onSite(`/api/reels/${id}`), download: "reel.json" }, icon("download"), "Edit list"),
    ),
    offered &&
      unfree > 0 &&
      html(
        "label",
        { class: "reel-choice" },
        rights,
        `I hold the rights to the ${count(unfree, "photo")} without a free licence. Otherwise a download shows a credit instead.`,
      ),
    !videoAvailable && html("p", { class: "fine" }, FOOTAGE),
    statuses,
  );
}
