// The two name fields, with swap and examples.

import { onClick } from "./dom.js";
import { NameField } from "./name-field.js";

export function mountPairForm(form, say) {
  const b = new NameField(form.elements.b);
  const a = new NameField(form.elements.a, () => b.input.focus());

  form.querySelector("[data-swap]").addEventListener("click", () => a.swapWith(b));
  onClick("[data-fill]", ({ dataset }) => {
    JSON.parse(dataset.fill).forEach((name, index) => [a, b][index].fill(name));
    form.querySelector(".is-primary").focus();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    a.close();
    b.close();
    say({ message: `${a.mention} → ${b.mention}` });
  });
}
