// A browser says nothing of a download that the server refuses, so every file is fetched first.

import { getFile } from "./api.js";
import { html, onClick } from "./dom.js";
import { toast } from "./notices.js";

const KEEP_MS = 60000;

onClick("a[download]:not([href^='blob:'])", async (link, event) => {
  event.preventDefault();
  if (link.ariaBusy) return;
  link.ariaBusy = true;
  try {
    const file = await getFile(link.href);
    const href = URL.createObjectURL(file);
    html("a", { href, download: file.name || link.download || link.pathname.split("/").at(-1) }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  } catch (problem) {
    toast(`Nothing was downloaded. ${problem.message}`);
  }
  link.ariaBusy = null;
});
