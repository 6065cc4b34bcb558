// The message box, with suggestions for slash commands, a file to attach, a message to reply to and a memory of what was sent.

import { button, byId, make } from "./dom.js";
import { suggest } from "./suggest.js";

const text = /** @type {HTMLTextAreaElement} */ (byId("text"));
const form = /** @type {HTMLFormElement} */ (byId("composer"));
const picker = /** @type {HTMLInputElement} */ (byId("file"));
const list = byId("suggestions");

/** @type {import("./api.js").Command[]} */
let commands = [];
let chosen = 0;
/** Whether the arrow keys have been used on these suggestions. */
let browsed = false;
let lastSent = "";
/** @type {import("./api.js").Message | undefined} */
let replyTo;
/** @type {(text: string) => Promise<import("./api.js").Choice[]>} */
let askBot = () => Promise.resolve([]);
/** @type {{text: string, choices: import("./api.js").Choice[]}} */
let asked = { text: "", choices: [] };

function suggestions() {
  return suggest(text.value, commands, () => {
    if (asked.text !== text.value) {
      const question = asked = { text: text.value, choices: [] };
      askBot(question.text).then((choices) => {
        Object.assign(question, { choices });
        refresh();
      }, () => {});
    }
    return asked.choices;
  });
}

/** @param {import("./api.js").Message} [message] None to stop replying. */
export function setReply(message) {
  replyTo = message;
  fill(text.value);
}

/** @param {string} value */
function fill(value) {
  text.value = value;
  chosen = 0;
  browsed = false;
  text.focus();
  refresh();
}

function detach() {
  picker.value = "";
  refresh();
}

function refresh() {
  const rows = suggestions().map((suggestion, index) => {
    const parts = [make("strong", "", suggestion.label), make("span", "small", suggestion.hint)];
    const row = button("suggestion", () => fill(suggestion.text), ...parts);
    row.setAttribute("role", "option");
    row.setAttribute("aria-selected", String(index === chosen));
    return row;
  });
  list.replaceChildren(...rows);
  list.hidden = rows.length === 0;
  rows[chosen]?.scrollIntoView({ block: "nearest" });
  byId("attached").textContent = `${picker.files?.[0]?.name} ×`;
  byId("attached").hidden = !picker.files?.length;
  byId("replying").textContent = `Replying to ${replyTo?.author} ×`;
  byId("replying").hidden = !replyTo;
  text.style.height = "auto";
  text.style.height = `${text.scrollHeight}px`;
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} Whether the key was used.
 */
function onKey({ key, shiftKey, isComposing }) {
  const offered = list.hidden ? [] : suggestions();
  const choice = offered[chosen];
  const isEnter = key === "Enter" && !shiftKey && !isComposing;
  if (choice && (key === "ArrowDown" || key === "ArrowUp")) {
    chosen = (chosen + offered.length + (key === "ArrowDown" ? 1 : -1)) % offered.length;
    browsed = true;
    refresh();
  } else if (choice && (key === "Tab" || (isEnter && (choice.eager || browsed)))) {
    fill(choice.text);
  } else if (choice && key === "Escape") {
    list.hidden = true;
  } else if (replyTo && key === "Escape") {
    setReply();
  } else if (key === "ArrowUp" && text.value === "") {
    fill(lastSent);
  } else if (isEnter) {
    form.requestSubmit();
  } else {
    return false;
  }
  return true;
}

/**
 * @param {(text: string, file?: File, replyTo?: string) => Promise<boolean>} send Resolves to whether it was taken.
 * @param {typeof askBot} autocomplete
 */
export function startComposer(send, autocomplete) {
  askBot = autocomplete;
  byId("replying").addEventListener("click", () => setReply());
  text.addEventListener("input", () => {
    chosen = 0;
    browsed = false;
    refresh();
  });
  text.addEventListener("keydown", (event) => {
    if (onKey(event)) {
      event.preventDefault();
    }
  });
  byId("attach").addEventListener("click", () => picker.click());
  byId("attached").addEventListener("click", detach);
  picker.addEventListener("change", () => fill(text.value));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const typed = text.value.trim();
    const file = picker.files?.[0];
    if (typed || file) {
      lastSent = typed;
      fill("");
      if (await send(typed, file, replyTo?.id)) {
        replyTo = undefined;
        detach();
      } else if (text.value === "") {
        fill(typed);
      }
    }
  });
  text.focus();
}

/** @param {import("./api.js").View} view */
export function showComposer(view) {
  const open = view.open?.writable ? view.open : null;
  text.disabled = !open;
  byId("send").toggleAttribute("disabled", !open);
  byId("attach").toggleAttribute("disabled", !open);
  const hint = open?.cockpit ? "" : " @Isosceles to ask the agent,";
  text.placeholder = open ? `Message #${open.name},${hint} or type / for commands` : "You cannot write here";
  if (replyTo && !view.messages.some(({ id }) => id === replyTo?.id)) {
    setReply();
  }
  if (JSON.stringify(commands) !== JSON.stringify(view.commands)) {
    commands = view.commands;
    refresh();
  }
}
