import { signIn } from "../api.js";
import { form } from "../components/form.js";
import { h } from "../dom.js";

export function signInPage(signedIn) {
  document.title = "Sign in · Rivulet";
  const fields = [
    { name: "username", label: "User name", required: true, autocomplete: "username" },
    { name: "password", label: "Password", type: "password", autocomplete: "current-password" },
  ];
  const run = ({ username, password }) => signIn(username, password).then(signedIn);
  return h("main.alone", h("div.card.sign-in", h("img", { src: "/assets/logo.svg", alt: "" }), h("h1", "Sign in to Rivulet"), form({ fields, run, submit: "Sign in" })));
}
