/** The server speaks UTC. A page shows every time in the browser's zone, so that none mixes two. */

/** @param {Date} at */
const wallClock = (at) => at.toLocaleString("sv");

/** @param {Date} at */
function zone(at) {
  const ahead = -at.getTimezoneOffset();
  const [hours, minutes] = [Math.floor(Math.abs(ahead) / 60), Math.abs(ahead) % 60];
  const fraction = minutes ? `:${String(minutes).padStart(2, "0")}` : "";
  return ahead ? `UTC${ahead > 0 ? "+" : "-"}${hours}${fraction}` : "UTC";
}

/** @param {ParentNode} root */
export function localizeTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    time.title = time.textContent ?? "";
    time.textContent = `${wallClock(at)} ${zone(at)}`;
  }
  for (const label of root.querySelectorAll(".zone")) label.textContent = `(${zone(new Date())})`;
}

export function localizeFields() {
  for (const field of document.querySelectorAll("input")) {
    if (field.type !== "datetime-local") continue;
    // From the attribute: after Back, the value is local already.
    if (field.defaultValue) field.value = wallClock(new Date(`${field.defaultValue}Z`)).replace(" ", "T");
    field.form?.addEventListener("formdata", ({ formData }) => {
      if (field.value) formData.set(field.name, new Date(field.value).toISOString().slice(0, 19));
    });
  }
}
