// The stored graph around one person.

import { faceUrl, remove } from "./api.js";
import { onClick } from "./dom.js";
import { NameField } from "./name-field.js";
import { addressOf, drawNetwork } from "./network.js";
import { toast } from "./notices.js";

new NameField(document.getElementById("name"), (person) => location.assign(addressOf(person)));

for (const element of document.querySelectorAll("[data-graph]")) {
  const { centre, people, edges } = JSON.parse(element.dataset.graph);
  const faces = Object.entries(JSON.parse(element.dataset.faces)).map(([id, photoId]) => [id, faceUrl(photoId, id)]);
  drawNetwork(element, { people, edges, roots: [centre.id], faces: Object.fromEntries(faces) });
}

onClick("[data-restore]", ({ dataset }) =>
  remove(`/api/photos/${dataset.restore}/rejection`).then(
    () => location.reload(),
    (problem) => toast(problem.message),
  ),
);
