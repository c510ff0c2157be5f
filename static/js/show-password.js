const input = document.querySelector(".showable input");
const button = document.querySelector(".showable button");

button.addEventListener("click", () => {
  input.type = input.type === "password" ? "text" : "password";
  [button.textContent, button.dataset.otherLabel] = [button.dataset.otherLabel, button.textContent];
});
// Browsers remember what was sent from a text field, and would offer it to the next person.
input.form.addEventListener("submit", () => (input.type = "password"));
