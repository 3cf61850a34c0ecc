// What annotations add to the page. The panel is loaded only when a hop is enlarged.

export async function onHop(container, { searchId, hop }) {
  (await import("./hop.js")).mountAnnotations(container, { searchId, hop });
}
