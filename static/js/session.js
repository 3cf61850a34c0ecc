// Signing in and out.

import { post, remove } from "./api.js";
import { onClick } from "./dom.js";
import { toast } from "./notices.js";

const form = document.getElementById("sign-in");

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await post("/api/session", { token: form.elements.token.value.trim() });
    if (location.pathname === "/sign-in") location.assign("/");
    else location.reload();
  } catch (problem) {
    form.querySelector("[role=alert]").textContent = problem.message;
    form.elements.token.select();
  }
});

onClick("[data-sign-out]", async () => {
  try {
    await remove("/api/session");
    location.assign("/");
  } catch (problem) {
    toast(problem.message);
  }
});
