// A page's address is a fragment, such as #/topic?name=/apps/shop:orders&tab=settings.
// Another site can link to any of them, so none may change anything or fill in a form.

import { withQuery } from "./api.js";

export function here() {
  const [, page, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash);
  return { page, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export const to = (page, parameters) => withQuery(`#/${page}`, parameters);

export const toStream = (path, tab) => to("stream", { path, tab });

export const toTopic = (name, more) => to("topic", { name, ...more });

export const toGroup = (id) => to("group", { id });

export const fullName = (topic) => `${topic.Stream}:${topic.Name}`;

export function go(address) {
  location.hash = address;
}

/** Keeps part of a page's state in its address, without drawing the page again. */
export function remember(changes) {
  const { page, parameters } = here();
  history.replaceState(null, "", to(page, { ...parameters, ...changes }));
}
