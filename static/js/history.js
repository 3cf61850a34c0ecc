// The list of one's own searches.

import { remove } from "./api.js";
import { onClick } from "./dom.js";
import { toast } from "./notices.js";

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

onClick("[data-delete]", async (button) => {
  if (!confirm("Delete this search? Its shared link will stop working.")) return;
  try {
    await remove(`/api/searches/${button.dataset.delete}`);
    button.closest("li").remove();
    document.querySelector("main").focus();
    toast("Deleted.");
  } catch (problem) {
    toast(problem.message);
  }
});
