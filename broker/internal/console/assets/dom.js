// Every node is made here, and a string only ever becomes a text node.

const svgTags = new Set(["svg", "path"]);

/** Makes an element from "tag.class.class", optional attributes, and children. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = svgTags.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) node[name] = value;
    else if (name === "style") for (const entry of Object.entries(value)) node.style.setProperty(...entry);
    else node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...nodes(rest));
  return node;
}

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child != null && child !== false && child !== "")
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

/** Replaces a node's children. */
export function fill(parent, ...children) {
  parent.replaceChildren(...nodes(children));
}

/**
 * Makes a node's children look like the given ones, keeping the nodes that it
 * can, so that a refresh disturbs neither focus, selection nor scrolling.
 * Of event handlers it carries over only onclick.
 */
export function patch(parent, ...children) {
  const present = [...parent.childNodes];
  const wanted = nodes(children);
  wanted.forEach((node, i) => (present[i] ? morph(present[i], node) : parent.append(node)));
  for (const node of present.slice(wanted.length)) node.remove();
}

function morph(node, wanted) {
  if (node.nodeName !== wanted.nodeName) return node.replaceWith(wanted);
  if (node instanceof Text) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return;
  }
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) === value) continue;
    // The content security policy lets styles be set only through the CSSOM.
    if (name === "style") node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  node.onclick = wanted.onclick;
  patch(node, [...wanted.childNodes]);
}

let lastID = 0;

/** Returns an id that no element has. */
export const newID = () => `id-${++lastID}`;
