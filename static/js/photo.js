const form = document.getElementById("photos");
const problem = document.getElementById("problem");
const step = document.getElementById("step");

function showFailure() {
  const notice = Object.assign(document.createElement("p"), { className: "notice error" });
  notice.textContent = problem.dataset.failed;
  problem.replaceChildren(notice);
}

form?.addEventListener("change", () => step.replaceChildren());
form?.addEventListener("htmx:beforeRequest", () => problem.replaceChildren());
form?.addEventListener("htmx:responseError", showFailure);
form?.addEventListener("htmx:sendError", showFailure);

step?.addEventListener("click", ({ target }) => {
  if (target.id === "tick-all") for (const box of step.querySelectorAll("input")) box.checked = true;
});
