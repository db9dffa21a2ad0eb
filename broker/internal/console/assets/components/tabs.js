import { remember } from "../address.js";
import { fill, h, newID } from "../dom.js";

/**
 * Shows one of several {key, title, draw} panels. draw gets a signal that aborts when
 * its panel is left. With a parameter, the choice is kept in the address under that name.
 */
export function tabs(panels, { signal = new AbortController().signal, chosen, parameter } = {}) {
  const body = h("div.stack", { role: "tabpanel" });
  const buttons = panels.map(({ title }, i) => h("button", { type: "button", role: "tab", id: newID(), onclick: () => choose(i) }, title));
  let current, visit;

  function show(index) {
    current = index;
    visit?.abort();
    visit = new AbortController();
    buttons.forEach((tab, i) => {
      tab.ariaSelected = i === index;
      tab.tabIndex = i === index ? 0 : -1;
    });
    body.setAttribute("aria-labelledby", buttons[index].id);
    fill(body, panels[index].draw(AbortSignal.any([signal, visit.signal])));
  }
  function choose(index) {
    if (parameter) remember({ [parameter]: index ? panels[index].key : "" });
    show(index);
    buttons[index].focus();
  }
  function onkeydown(event) {
    const index = { ArrowRight: current + 1, ArrowLeft: current - 1, Home: 0, End: -1 }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    choose((index + panels.length) % panels.length);
  }

  show(Math.max(panels.findIndex(({ key }) => key === chosen), 0));
  return h("div.stack", h("div.tabs", { role: "tablist", onkeydown }, buttons), body);
}
