// Who made a photo, and on what terms.

import { html, outsideLink } from "./dom.js";

export function credit({ author, licence, licenceUrl }) {
  if (!author && !licence) return null;
  return html(
    "p",
    { class: "credit" },
    author,
    author && licence && " · ",
    licence && outsideLink(licenceUrl, licence),
  );
}
