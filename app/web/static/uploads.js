// Refuses a file that is too large before it is sent, and so before the rest of the form is lost.

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.largest) return;
  const tooLarge = target.files[0]?.size > Number(target.dataset.largest);
  target.setCustomValidity(tooLarge ? "This file is larger than the limit below." : "");
  target.reportValidity();
});
