// A picture that has changed or gone at its source is replaced by the reason.

import { get } from "./api.js";
import { html } from "./dom.js";

async function explainMissing(image) {
  image.classList.add("is-missing");
  const frame = image.closest(".photo");
  if (!frame) return;
  const problem = await get(image.src).catch((error) => error);
  const text = problem.status ? problem.message : "This picture could not be loaded.";
  frame.append(html("span", { class: "photo-missing" }, text));
}

// Errors do not bubble, and some pictures have failed before this module runs.
document.addEventListener(
  "error",
  ({ target }) => target instanceof HTMLImageElement && explainMissing(target),
  true,
);
for (const image of document.images) {
  if (image.complete && image.currentSrc && !image.naturalWidth) explainMissing(image);
}
