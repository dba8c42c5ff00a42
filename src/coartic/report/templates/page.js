// A link to a file that the page carries saves that copy, so the page can be sent alone.
const carried = new Map([...document.querySelectorAll("[data-file]")].map((copy) => [copy.dataset.file, copy]));

async function save(path) {
  const bytes = Uint8Array.from(atob(carried.get(path).textContent), (letter) => letter.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const href = URL.createObjectURL(await new Response(unpacked).blob());
  Object.assign(document.createElement("a"), { href, download: path.split("/").pop() }).click();
}

document.addEventListener("click", (event) => {
  const path = event.target.closest("a")?.getAttribute("href");
  if (carried.has(path)) {
    event.preventDefault();
    save(path);
  }
});

// Browsers leave folded sections out of print.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});
