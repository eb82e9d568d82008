/** Fetches a live page again and again, and changes only what has changed in it. */

/** Forms that a person has begun. Each keeps the state that it names, so a stale one is refused. */
const begun = new Set();

/** @param {Node} node */
const holdsBegunForm = (node) => [...begun].some((form) => node.contains(form));

/** @param {Node} node */
function isLeftAlone(node) {
  if (!(node instanceof Element)) return false;
  if (node.matches(".plot, leptos-island")) return true;
  return [...begun].some((form) => (form.closest(".card") ?? form) === node);
}

/**
 * Names each card by its title, so that it is found again when others come and go around it.
 * @param {ParentNode} root
 */
function nameCards(root) {
  const seen = new Map();
  for (const card of root.querySelectorAll(".card")) {
    const title = encodeURIComponent(card.getAttribute("aria-label") ?? "");
    seen.set(title, (seen.get(title) ?? 0) + 1);
    card.id ||= `card-${title}-${seen.get(title)}`;
  }
}

/** @param {(fresh: ParentNode) => void} prepare */
async function fetchMain(prepare) {
  const answer = await fetch(location.href, { redirect: "manual", signal: AbortSignal.timeout(10_000) });
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const main = page.querySelector("main");
  if (!answer.ok || !main) throw new Error("no page");
  prepare(main);
  return main;
}

/**
 * @param {(fresh: ParentNode) => void} prepare runs on the new content before it is shown
 * @param {() => void} finish runs once it is shown
 */
export function keepLive(prepare, finish) {
  const [main, warning] = [document.querySelector("main"), document.getElementById("stale")];
  if (!main?.dataset.live || !warning) return;
  let isLeaving = false;
  addEventListener("submit", () => {
    isLeaving = true;
  });
  addEventListener("pageshow", () => {
    isLeaving = false;
  });
  main.addEventListener("input", ({ target }) => {
    const form = target instanceof Element && target.closest("form");
    if (form) begun.add(form);
  });

  const refresh = async () => {
    const fresh = await fetchMain(prepare).catch(() => undefined);
    if (isLeaving) return;
    warning.hidden = Boolean(fresh);
    if (!fresh) return;
    const focused = document.activeElement?.closest("main form");
    const isOnlyFocused = focused && !begun.has(focused) && begun.add(focused);
    for (const root of [main, fresh]) nameCards(root);
    main.dataset.live = fresh.dataset.live ?? main.dataset.live;
    Idiomorph.morph(main, [...fresh.childNodes], {
      morphStyle: "innerHTML",
      callbacks: {
        beforeNodeMorphed: (old) => !isLeftAlone(old),
        beforeNodeRemoved: (old) => !holdsBegunForm(old),
        beforeAttributeUpdated: (name) => name !== "open",
      },
    });
    if (isOnlyFocused) begun.delete(focused);
    finish();
  };
  const round = async () => {
    if (!document.hidden && !isLeaving) await refresh();
    setTimeout(round, Number(main.dataset.live) * 1000);
  };
  setTimeout(round, Number(main.dataset.live) * 1000);
}
