// Run brings the results into view, which on a phone stand below the settings.
window.showResults ??= (event) => {
  const settings = event.target.closest(".st-key-run-bar button")?.closest('[data-testid="stColumn"]');
  settings?.nextElementSibling.scrollIntoView({ behavior: "smooth" });
};
document.addEventListener("click", window.showResults);
