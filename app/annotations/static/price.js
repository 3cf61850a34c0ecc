// What a batch could cost, and starting it.

import { onSite, post } from "../js/api.js";
import { money } from "../js/format.js";
import { API } from "./evidence.js";

export const BATCHES = `${API}/batches`;

/** The server's quote, with its `price` in words. That is rounded up, since it is a promise. */
export async function quote(request) {
  const quoted = await post(`${BATCHES}/quotes`, request);
  const steps = quoted.mostUsd < 1 ? 1000 : 100;
  const most = quoted.mostUsd ? `at most ${money(Math.ceil(quoted.mostUsd * steps) / steps)}` : "free";
  return { ...quoted, price: quoted.demo ? "free in the demo" : most };
}

export async function start(request) {
  const { id } = await post(BATCHES, request);
  location.assign(onSite(`/annotations/${id}`));
}
