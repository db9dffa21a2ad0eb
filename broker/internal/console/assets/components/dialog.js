import { h, newID } from "../dom.js";
import { button } from "./widgets.js";

/** Opens a modal dialog. The browser keeps focus in it, closes it on Escape, and gives focus back. */
export function openDialog(kind, title, ...content) {
  const id = newID();
  const dialog = h(
    `dialog.${kind}`,
    { "aria-labelledby": id, closedby: kind === "form" ? "closerequest" : "any" },
    h("header", h("h2", { id }, title), button("", () => dialog.close(), { kind: "quiet", symbol: "close", label: "Close" })),
    content,
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
