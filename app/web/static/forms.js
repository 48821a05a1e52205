// What the desk's forms do besides being sent.

// A file that is too large is refused before it is sent, and so before the rest of the form is lost.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.largest) return;
  const tooLarge = target.files[0]?.size > Number(target.dataset.largest);
  target.setCustomValidity(tooLarge ? "This file is larger than the limit below." : "");
  target.reportValidity();
});

for (const button of document.querySelectorAll("[data-copies]")) {
  button.disabled = false;
  button.addEventListener("click", () => {
    document.getElementById(button.dataset.copies).select();
    // Unlike navigator.clipboard, this works on a desk that is reached without HTTPS.
    if (document.execCommand("copy")) button.textContent = "Copied";
  });
}
