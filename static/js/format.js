// Numbers and names, as people read them.

/** Rounded down, so that a score is never shown as better than it was. */
export const score = (value) => String(Math.floor(value * 10 + 1e-6) / 10);

export const money = (usd) => (usd < 1 ? `${Number((usd * 100).toFixed(1))}¢` : `$${usd.toFixed(2)}`);

export const count = (number, one, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;

export function initials(name) {
  const letters = name.match(/(?<!\S)\p{L}/gu) ?? ["?"];
  return letters.slice(0, 2).join("").toUpperCase();
}
