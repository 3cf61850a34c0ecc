// The dialog that shows the photos of two people, wherever an edge can be chosen.

import { getFragment, put, remove } from "./api.js";
import { onClick } from "./dom.js";
import { announce, toast } from "./notices.js";
import "./pictures.js";
import "./proof.js";

/** A survey's page has edges of its own. */
const PATH = document.querySelector("[data-edges-at]")?.dataset.edgesAt ?? "/explore/edge";

let opening = false;

export async function openEdge(a, b) {
  if (opening) return;
  opening = true;
  try {
    const dialog = await getFragment(`${PATH}?${new URLSearchParams({ a, b })}`);
    dialog.addEventListener("close", () => {
      if (dialog.querySelector(".is-withdrawn")) location.reload();
      dialog.remove();
    });
    document.querySelector("main").appendChild(dialog).showModal();
  } catch (problem) {
    toast(problem.message);
  } finally {
    opening = false;
  }
}

onClick("[data-edge]", ({ dataset }) => openEdge(...JSON.parse(dataset.edge)));

// The page is drawn again without the photo once its dialog is closed.
onClick("[data-reject]", async (button) => {
  const photo = button.closest(".exhibit").querySelector(".photo");
  const address = `/api/photos/${button.dataset.reject}/rejection`;
  const label = button.querySelector("span");
  try {
    const undoing = photo.classList.contains("is-withdrawn");
    const { rejected } = await (undoing ? (await remove(address)).json() : put(address));
    photo.classList.toggle("is-withdrawn", rejected);
    label.textContent = rejected ? "Put the photo back" : "This photo is wrong";
    announce(rejected ? "That photo is out of the evidence." : "The photo is back in the evidence.");
  } catch (problem) {
    // A toast would be hidden behind the dialog.
    label.textContent = `${problem.message} Try again.`;
  }
});
