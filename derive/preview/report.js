// Puts a new report on the page, and keeps the reader's place.

const report = document.getElementById("report");
const status = document.getElementById("status");

const BLOCKS = "article :is(h1, h2, h3, h4, h5, h6, p, pre, tr)";
const LISTS = ".findings, .findings ol";
const all = (selector) => [...report.querySelectorAll(selector)];

// Asks the server. Returns its response, or else says on the page why there is none.
export async function ask(path, options) {
  try {
    const response = await fetch(path, options);
    const html = await response.text();
    status.textContent = response.status < 400 ? "" : html;
    return response.ok ? { html, tag: response.headers.get("ETag") } : null;
  } catch {
    status.textContent = "derive preview has stopped, so this page is out of date.";
    return null;
  }
}

// `html` comes from the server, which has escaped the author's text.
export function show(html) {
  const scroller = getComputedStyle(report).overflowY === "auto" ? report : document.scrollingElement;
  const edge = scroller === report ? report.getBoundingClientRect().top : 0;
  const blocks = all(BLOCKS).map((block) => ({ text: block.textContent, box: block.getBoundingClientRect() }));
  const offsets = all(LISTS).map((list) => list.scrollTop);
  const cards = all("[popover]");
  const open = cards.findIndex((card) => card.matches(":popover-open"));
  const wasAtTop = scroller.scrollTop === 0;

  report.innerHTML = html;

  all(LISTS).forEach((list, index) => (list.scrollTop = offsets[index] ?? 0));
  if (!wasAtTop) keepPlace(blocks, scroller, edge);
  if (open >= 0) reopen(cards, open);
}

// The first block in view that the edit left alone stays where it was on the screen.
function keepPlace(before, scroller, edge) {
  const blocks = all(BLOCKS);
  const [oldTexts, newTexts] = [before.map((block) => block.text), blocks.map((block) => block.textContent)];
  for (const [index, { box }] of before.entries()) {
    if (box.top > innerHeight) return;
    const same = box.bottom > edge && blocks[counterpart(index, oldTexts, newTexts)];
    if (same) return scroller.scrollBy(0, same.getBoundingClientRect().top - box.top);
  }
}

function reopen(before, index) {
  const cards = all("[popover]");
  const claims = (list) => list.map((card) => card.dataset.claim);
  const card = cards[counterpart(index, claims(before), claims(cards))];
  if (card) report.querySelector(`[popovertarget="${card.id}"]`)?.click();
}

// Where an item of one list is in another. Of several that are equal, the third stays the third.
function counterpart(index, before, after) {
  const places = (list) => [...list.keys()].filter((place) => list[place] === before[index]);
  const candidates = places(after);
  return candidates[places(before).indexOf(index)] ?? candidates.at(-1);
}
