// What a reader can do with a proof: enlarge a hop, copy its link, and learn why a picture is missing.

import { get } from "./api.js";
import { html, onClick } from "./dom.js";
import { toast } from "./notices.js";

onClick("[data-enlarge]", (button) => {
  button.closest(".hop").querySelector("dialog").showModal();
});

onClick("dialog", (dialog, { target }) => {
  if (target === dialog || target.closest("[data-close], [data-say]")) dialog.close();
});

onClick("[data-copy]", async (link, event) => {
  // Without HTTPS there is no clipboard. The link then opens, and can be copied from the address bar.
  if (!navigator.clipboard) return;
  event.preventDefault();
  try {
    await navigator.clipboard.writeText(link.href);
    toast("Link copied. Whoever opens it can read this result, and nothing else.");
  } catch {
    location.assign(link.href);
  }
});

async function explainMissing(image) {
  image.classList.add("is-missing");
  const frame = image.closest(".photo");
  if (!frame) return;
  const problem = await get(image.src).catch((error) => error);
  const text = problem.status ? problem.message : "This picture could not be loaded.";
  frame.append(html("span", { class: "photo-missing" }, text));
}

// Errors do not bubble, and some pictures have failed before this module runs.
document.addEventListener("error", ({ target }) => target instanceof HTMLImageElement && explainMissing(target), true);
for (const image of document.images) {
  if (image.complete && image.currentSrc && !image.naturalWidth) explainMissing(image);
}
