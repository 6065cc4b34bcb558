// Builds the page from nodes and text. Nothing here or elsewhere parses markup, so users' text stays text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string | false | null | undefined)} children Those that are empty are left out.
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  for (const child of children) {
    if (child) {
      element.append(child);
    }
  }
  return element;
}

/**
 * @param {string} className
 * @param {() => void} onClick
 * @param {...(Node | string | false)} children
 */
export function button(className, onClick, ...children) {
  const element = make("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) {
    throw new Error(`The page has no #${id}.`);
  }
  return element;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Makes `parent` show `items`. The element of an unchanged item stays, and with it focus, selection and whether it
 * is unfolded.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 */
export function show(parent, items, draw) {
  const old = new Map([...parent.children].map((child) => [drawnFrom.get(child), child]));
  const wanted = items.map((item) => {
    const key = JSON.stringify(item);
    const element = old.get(key) ?? draw(item);
    old.delete(key);
    drawnFrom.set(element, key);
    return element;
  });
  for (const child of [...parent.children].filter((child) => !wanted.includes(child))) {
    child.remove();
  }
  wanted.forEach((element, index) => {
    if (parent.children[index] !== element) {
      parent.insertBefore(element, parent.children[index] ?? null);
    }
  });
}

/**
 * Keeps a list scrolled to its end through a change, unless the reader has scrolled up.
 * @param {HTMLElement} scroller
 * @param {() => void} change
 */
export function keepingEnd(scroller, change) {
  const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  const height = scroller.scrollHeight;
  const last = scroller.lastElementChild;
  change();
  if (wasAtEnd && (scroller.scrollHeight !== height || scroller.lastElementChild !== last)) {
    scroller.scrollTop = scroller.scrollHeight;
  }
}

/**
 * Keeps the end of a list in its place when something below takes room from it.
 * @param {HTMLElement} scroller
 */
export function anchorEnd(scroller) {
  let height = scroller.clientHeight;
  new ResizeObserver(() => {
    scroller.scrollTop += Math.max(0, height - scroller.clientHeight);
    height = scroller.clientHeight;
  }).observe(scroller);
}

/** @param {number} color As Discord gives it. */
export function cssColor(color) {
  return `#${color.toString(16).padStart(6, "0")}`;
}

/** @param {Date} date */
export function dayAndTime(date) {
  return date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
