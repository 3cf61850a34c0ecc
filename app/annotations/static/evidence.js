// What a model cites, shown where it is: words in their text, regions on their picture, a stretch of sound.

import { onSite, pictureUrl } from "../js/api.js";
import { html } from "../js/dom.js";

export const API = "/api/annotations";

export const citationsOf = ({ justifications }) =>
  justifications.flatMap((why) => [...why.text_spans, ...why.image_regions, ...why.audio_segments]);

export const badge = (number) => number && html("span", { class: "cited-number" }, String(number));

const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

/**
 * Of a run's `media`, and of its text unless `withText` is false.
 * Each of the `citations` that holds is marked, with its `number` if it has one.
 */
export function evidence(run, citations, { media = run.result.media, withText = true } = {}) {
  const held = citations.filter(({ supported }) => supported);
  const sources = media.map((medium) => {
    const address = medium.photoId
      ? pictureUrl(medium.photoId, 960)
      : onSite(`${API}/runs/${run.id}/media/${run.result.media.indexOf(medium)}`);
    const own = held.filter((one) => one.asset_uuid === medium.uuid);
    return (medium.kind === "image" ? picture : clip)(medium, address, own);
  });
  const spans = held.filter((one) => "snippet" in one);
  const text = withText && run.result.text && passage(run.result.text, spans);
  // What is cited comes first.
  return html("div", { class: "evidence" }, held.length > spans.length ? [...sources, text] : [text, ...sources]);
}

function gone({ target }) {
  const message = "This file is no longer kept. Add it to a new table to see it here again, which costs nothing.";
  target.closest("figure").firstElementChild.replaceWith(html("p", { class: "note" }, message));
}

function picture({ name, photoId }, address, regions) {
  const boxes = regions.map(({ box, number }) => {
    const region = html("span", { class: "cited-region", title: box.label }, badge(number));
    for (const side of ["left", "top", "width", "height"]) region.style[side] = `${100 * box[side]}%`;
    return region;
  });
  const labels = [...new Set(regions.map(({ box }) => box.label).filter(Boolean))].join("; ");
  const alt = regions.length ? "The picture, with the regions that the model cites." : "The picture.";
  const image = html("img", { src: address, alt, loading: "lazy", onerror: photoId ? null : gone });
  const link = html("a", { href: address, target: "_blank" }, photoId ? "Open the photo" : name);
  return html(
    "figure",
    {},
    html("div", { class: "cited-picture" }, image, boxes),
    html("figcaption", { class: "fine" }, link, labels && html("bdi", {}, ` · Marked: ${labels}`)),
  );
}

function clip({ name, seconds }, address, segments) {
  const player = html("audio", { src: address, controls: "", preload: "metadata", "aria-label": name, onerror: gone });
  let stopAt = Infinity;
  player.addEventListener("timeupdate", () => player.currentTime >= stopAt && player.pause());
  player.addEventListener("pause", () => (stopAt = Infinity));
  const stretches = segments.map(({ start_seconds: start, end_seconds: end }) => {
    const stretch = html("span");
    Object.assign(stretch.style, { left: `${(100 * start) / seconds}%`, width: `${(100 * (end - start)) / seconds}%` });
    return stretch;
  });
  const buttons = segments.map(({ start_seconds: start, end_seconds: end, number }) => {
    const onclick = () => {
      [player.currentTime, stopAt] = [start, end];
      // Pausing before it has begun rejects the promise.
      player.play().catch(() => {});
    };
    return html("button", { type: "button", class: "chip", onclick }, `Play ${clock(start)} to ${clock(end)}`, badge(number));
  });
  const track = segments.length > 0 && html("div", { class: "cited-track" }, stretches);
  return html(
    "figure",
    {},
    html("div", { class: "cited-clip" }, track, player, html("div", { class: "cited-places" }, buttons)),
    html("figcaption", { class: "fine", dir: "auto" }, name),
  );
}

function passage(text, spans) {
  // The server's offsets count code points, and a JavaScript string's do not.
  const characters = Array.from(text);
  const cuts = [...new Set([0, characters.length, ...spans.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  const marks = new Map();
  const parts = cuts.slice(1).flatMap((to, index) => {
    const from = cuts[index];
    const words = characters.slice(from, to).join("");
    if (!spans.some(({ start, end }) => start <= from && to <= end)) return [words];
    marks.set(from, html("mark", {}, words));
    const ending = new Set(spans.filter(({ end }) => end === to).map(({ number }) => number));
    return [marks.get(from), ...[...ending].map(badge)];
  });
  const box = html("blockquote", { class: "cited-text", tabindex: "0" }, parts);
  const reveal = ({ start }) => (box.scrollTop = marks.get(start).offsetTop - box.clientHeight / 3);
  if (spans.length) {
    // It has no size until it has been shown.
    const observer = new ResizeObserver(() => {
      if (!box.clientHeight) return;
      reveal(spans[0]);
      observer.disconnect();
    });
    observer.observe(box);
  }
  const place = (span, index) => {
    const label = span.page ? `Page ${span.page} of ${span.file}` : `Quotation ${span.number ?? index + 1}`;
    return html("button", { type: "button", class: "chip", onclick: () => reveal(span) }, html("bdi", {}, label));
  };
  const places = (spans.length > 1 || spans[0]?.page) && html("div", { class: "cited-places" }, spans.map(place));
  return html("figure", {}, places, box);
}
