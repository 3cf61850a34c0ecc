// How a reel was made: its beats, and the verifier's report.

import { html, icon, outsideLink } from "../js/dom.js";

const SHOTS = { GV: "Whole photo", CUTAWAY: "Close-up", SOT: "Quotation" };
const SCORES = {
  narrativeFlow: "Narrative flow",
  briefCompliance: "Brief compliance",
  technicalQuality: "Technical quality",
  broadcastStandards: "Broadcast standards",
};

const seconds = (length) => `${length.toFixed(1)} s`;

function section(title, items) {
  return items.length
    ? [
        html("b", {}, title),
        html(
          "ul",
          {},
          items.map((item) => html("li", {}, item)),
        ),
      ]
    : [];
}

export function beatList({ beats, cuts }, player) {
  const items = beats.map((beat) => {
    const own = cuts.filter((cut) => cut.beat === beat.number);
    const button = html(
      "button",
      { type: "button", onclick: () => player.seek(own[0].start) },
      html("b", {}, `${beat.number}. ${beat.title}`),
      html("span", { class: "reel-length" }, seconds(own.reduce((sum, cut) => sum + cut.seconds, 0))),
      html("span", {}, beat.description),
    );
    player.addEventListener("cut", ({ detail }) => (button.ariaCurrent = String(detail.beat === beat.number)));
    return html("li", {}, button);
  });
  return html("div", {}, html("p", { class: "eyebrow" }, "Beats"), html("ol", { class: "reel-beats" }, items));
}

export function reportOf({ report, firstReport, notes, cuts, sources }) {
  const reviewed = report.by === "model";
  const revised = firstReport ? " after one revision" : "";
  const by = reviewed
    ? "A model reviewed the cut. The scores and remarks are its opinion."
    : `No model reviewed the cut, so watch it before you use it. Code checked only these${revised}:`;
  const scores = Object.entries(report.scores ?? {}).map(([name, value]) =>
    html("div", {}, html("dt", {}, SCORES[name]), html("dd", {}, `${value}/10`)),
  );
  const checks = report.checks.map(({ name, passed }) =>
    html(
      "li",
      { class: passed ? "is-good" : "is-bad" },
      icon(passed ? "check" : "close"),
      html("span", { class: "unseen" }, passed ? "Passed: " : "Failed: "),
      name,
    ),
  );
  const picks = cuts
    .filter(({ shotId }) => shotId)
    .map(
      (cut) =>
        `Beat ${cut.beat}, ${(cut.clipId ? "audio" : cut.excerpt ? "footage" : SHOTS[cut.type]).toLowerCase()}, ${seconds(cut.seconds)}. ${cut.reason}`,
    );
  return html(
    "div",
    { class: "reel-report" },
    html("p", { class: "eyebrow" }, reviewed ? "Verifier’s report" : "What was checked"),
    reviewed &&
      html(
        "p",
        { class: `reel-approval ${report.approved ? "is-good" : "is-bad"}` },
        icon(report.approved ? "check" : "close"),
        `${report.approved ? "Approved" : "Not approved"}${revised}`,
      ),
    html("p", { class: "fine" }, by),
    scores.length > 0 && html("dl", { class: "reel-scores" }, scores),
    html("ul", { class: "reel-checks" }, checks),
    section("Strengths", report.strengths),
    section("Issues", report.issues),
    section("Recommendations", report.recommendations),
    notes.map((note) => html("p", { class: "fine" }, note)),
    html(
      "details",
      {},
      html("summary", {}, "Shots and sources"),
      section("Why each shot was picked", picks),
      section("Issues with the first cut", firstReport?.issues ?? []),
      section(
        "Sources",
        sources.map(({ pageUrl, title, credit }) => [outsideLink(pageUrl, title || "Untitled"), ` (${credit})`]),
      ),
    ),
  );
}
