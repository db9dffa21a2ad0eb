import { h } from "../dom.js";
import { count, plural } from "../format.js";
import { clearFaults, effects } from "../forms/controls.js";
import { table } from "./table.js";
import { button, muted, rowActions } from "./widgets.js";

function effect(fault) {
  const present = Object.keys(effects).filter((name) => fault[name]);
  return present.map((name) => h("div", h("strong", effects[name]), " ", fault[name] !== true && h("code", fault[name])));
}

function matches(fault) {
  const given = ["request", "topic", "partition", "client", "group"].filter((name) => name in fault);
  return given.length ? given.map((name) => h("div", muted(name, " "), h("code", fault[name]))) : muted("Everything");
}

function limits({ times, for: lasting, probability }) {
  return [times && plural(times, "hit"), lasting && `for ${lasting}`, probability && `probability ${probability}`].filter(Boolean).join(", ") || muted("None");
}

const columns = [
  { title: "Id", cell: (fault) => fault.id },
  { title: "Effect", cell: effect },
  { title: "Applies to", cell: matches },
  { title: "Limits", kind: "extra", cell: limits },
  { title: "Hits", kind: "number", cell: (fault) => count(fault.hits) },
  { title: "", cell: (fault) => rowActions(button("Remove", () => clearFaults(fault.id), { kind: "quiet" })) },
];

export const faultTable = (faults) => table(columns, faults);
