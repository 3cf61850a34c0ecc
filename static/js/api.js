// Talking to the server.

const ROOT = new URL("../..", import.meta.url).pathname.slice(0, -1);
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 15000;

/** The address of one of our own paths, since the site may be served under a path of its host. */
export const onSite = (path) => (path.startsWith("/") ? ROOT + path : path);

export class Problem extends Error {
  constructor(message, status = 0, { choices, typed } = {}) {
    super(message);
    this.status = status;
    this.choices = choices ?? [];
    this.typed = typed;
  }
}

async function request(method, path, body, signal, headers = {}) {
  const init = { method, signal };
  if (body instanceof FormData) init.body = body;
  else if (body)
    Object.assign(init, { headers: { "Content-Type": "application/json", ...headers }, body: JSON.stringify(body) });
  const response = await fetch(onSite(path), init).catch((error) => {
    throw signal?.aborted
      ? error
      : new Problem("Sameframe cannot be reached. Check your connection and try again.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? `The server answered with error ${response.status}.`;
  throw new Problem(message, response.status, problem);
}

/** Each of these throws a Problem whose message can be shown as it is. */
export const get = async (path, signal) => (await request("GET", path, null, signal)).json();
export const post = async (path, body) => (await request("POST", path, body)).json().catch(() => null);
export const put = async (path, body) => (await request("PUT", path, body)).json();
/** However often it is sent with one key, the server acts on it once. */
export const postOnce = async (path, body, key) =>
  (await request("POST", path, body, null, { "Idempotency-Key": key })).json();
export const remove = (path) => request("DELETE", path);

/** An element that the server has rendered, and escaped, from its own templates. */
export async function getFragment(path) {
  const template = document.createElement("template");
  template.innerHTML = await (await request("GET", path)).text();
  return document.adoptNode(template.content.firstElementChild);
}

/** A file, with the name that the server gives it, if any. */
export async function getFile(address) {
  const response = await request("GET", address);
  const name = /filename="(.+?)"/.exec(response.headers.get("Content-Disposition"))?.[1] ?? "";
  return new File([await response.blob()], name, { type: response.headers.get("Content-Type") });
}

/** Whether the server gave no answer of its own, so that the same request may well succeed later. */
export const mayPass = ({ status }) => !status || status >= 500 || status === 429;

/** Repeat a request that changes nothing, until it succeeds or fails for good. */
export async function persist(read, onTrouble = () => {}) {
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(wait * 2, LONGEST_WAIT_MS)) {
    try {
      return await read();
    } catch (problem) {
      if (!mayPass(problem)) throw problem;
      onTrouble(problem);
      await new Promise((done) => setTimeout(done, wait));
    }
  }
}

export const pictureUrl = (photoId, width) => onSite(`/api/photos/${photoId}/picture?width=${width}`);
export const faceAt = (photoId, { left, top }) =>
  onSite(`/api/photos/${photoId}/face?left=${left}&top=${top}`);
export const faceUrl = (photoId, personId) =>
  onSite(`/api/photos/${photoId}/faces/${encodeURIComponent(personId)}`);
