// The class photo's form sends itself. This clears what an earlier photo left, and owns up to a failed upload.

const [form, problem, notSent, step] = ["photos", "problem", "not-sent", "step"].map((id) => document.getElementById(id));

form.addEventListener("change", () => step.replaceChildren());
form.addEventListener("htmx:beforeRequest", () => {
  problem.replaceChildren();
  notSent.hidden = true;
});
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  form.addEventListener(failure, () => (notSent.hidden = false));
}

step.addEventListener("click", ({ target }) => {
  if (target.id === "tick-all") for (const box of step.querySelectorAll("input")) box.checked = true;
});
