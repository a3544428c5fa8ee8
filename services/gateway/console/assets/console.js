// The console works without this. It adds confirmations, and keeps a running job's page current.
const REFRESH_MS = 1000;

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm || event.target.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
  } else if (event.submitter?.dataset.busy) {
    event.submitter.textContent = event.submitter.dataset.busy;
  }
});

const controlsOf = (region) => [...region.querySelectorAll("a, button")];

function replace(region, fresh) {
  const focused = controlsOf(region).find((control) => control === document.activeElement);
  region.replaceWith(fresh);
  controlsOf(fresh)
    .find((control) => control.textContent === focused?.textContent)
    ?.focus({ preventScroll: true });
}

async function refresh() {
  const region = document.getElementById("live");
  if (region?.dataset.running !== "true") {
    return;
  }
  try {
    if (!document.hidden) {
      const text = await (await fetch(location.href)).text();
      const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("live");
      if (fresh && !fresh.isEqualNode(region)) {
        replace(region, fresh);
      }
    }
  } catch {
    // The gateway is away; the next round tries again.
  }
  setTimeout(refresh, REFRESH_MS);
}

setTimeout(refresh, REFRESH_MS);
