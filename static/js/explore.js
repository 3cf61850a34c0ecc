// The stored graph around one person.

import { NameField } from "./name-field.js";
import { addressOf, drawNetwork } from "./network.js";

new NameField(document.getElementById("name"), (person) => location.assign(addressOf(person)));

for (const element of document.querySelectorAll("[data-graph]")) {
  const { centre, people, edges } = JSON.parse(element.dataset.graph);
  drawNetwork(element, { people, edges, roots: [centre.id], faces: JSON.parse(element.dataset.faces) });
}
