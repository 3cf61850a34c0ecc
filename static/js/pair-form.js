// The two name fields, with swap.

import { NameField } from "./name-field.js";

export function mountPairForm(form, say) {
  const b = new NameField(form.elements.b);
  const a = new NameField(form.elements.a, () => b.input.focus());

  form.querySelector("[data-swap]").addEventListener("click", () => a.swapWith(b));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    a.close();
    b.close();
    say({ message: `${a.mention} → ${b.mention}` });
  });
}
