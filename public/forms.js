/** Comforts of the editor, the playground and the policy's form. */

/** Asking the providers takes time, so a page does not wait for it. */
function offerModels() {
  const list = document.getElementById("models");
  const fill = async () => {
    const answer = await fetch(list?.dataset.source ?? "", { redirect: "manual" }).catch(() => undefined);
    if (answer?.ok) list?.insertAdjacentHTML("afterbegin", await answer.text());
  };
  if (list?.dataset.source) void fill();
}

/** Each preview brings a field for every variable. Those that are new join the ones being typed in. */
function followVariables() {
  const [preview, fields] = [document.getElementById("preview"), document.getElementById("variables")];
  if (!preview || !fields) return;
  const follow = () => {
    const offered = [...(preview.querySelector("template")?.content.querySelectorAll("textarea") ?? [])];
    if (!preview.querySelector("template")) return;
    const present = [...fields.querySelectorAll("textarea")];
    for (const field of present) {
      if (!field.value && !offered.some(({ name }) => name === field.name)) field.closest(".field")?.remove();
    }
    for (const field of offered) {
      if (!present.some(({ name }) => name === field.name)) fields.append(field.closest(".field") ?? "");
    }
  };
  new MutationObserver(follow).observe(preview, { childList: true });
}

/** For this tab alone, since an input may be a user's text. */
function rememberInputs() {
  const form = document.querySelector("form[data-remember]");
  if (!(form instanceof HTMLFormElement)) return;
  const key = `inputs of ${form.dataset.remember}`;
  const fields = [...form.querySelectorAll("textarea, input[name$=package][type=hidden]")];
  const rows = form.querySelectorAll(".trial").length;
  const kept = JSON.parse(sessionStorage.getItem(key) ?? "null");
  if (kept && "restores" in form.dataset) {
    const address = new URL(location.href);
    address.searchParams.set("inputs", kept.rows);
    if (kept.rows > rows && address.href !== location.href) return location.replace(address);
    for (const field of /** @type {HTMLInputElement[]} */ (fields)) {
      if (field.value === field.defaultValue) field.value = kept.values[field.name] ?? field.value;
    }
  }
  const keep = () => {
    const values = /** @type {HTMLInputElement[]} */ (fields).map((field) => [field.name, field.value]);
    sessionStorage.setItem(key, JSON.stringify({ rows, values: Object.fromEntries(values) }));
  };
  form.addEventListener("input", keep);
  if (!("restores" in form.dataset)) keep();
}

export function helpForms() {
  offerModels();
  followVariables();
  rememberInputs();
  document.querySelector(".sign-out")?.addEventListener("submit", () => sessionStorage.clear());
}
