// Keeps the page in step with the sandbox, and sends it what the person does.

import * as api from "./api.js";
import { setReply, showComposer, startComposer } from "./composer.js";
import { anchorEnd, byId } from "./dom.js";
import { scrollToNewest, showMessages } from "./messages.js";
import { openModal } from "./modal.js";
import { showPanel } from "./panel.js";
import { showHeading, showSidebar } from "./sidebar.js";

const GONE = "The sandbox does not answer. The page goes on when it is back.";

let person = "operator";
/** @type {string | undefined} */
let channel;
let inCockpit = false;
/** @type {string | undefined} */
let newestAnswer;
let onlyPins = false;
let watching = new AbortController();

/** @param {string} text Empty to take the notice away. */
function notify(text) {
  const notice = byId("notice");
  notice.textContent = text.charAt(0).toUpperCase() + text.slice(1);
  notice.hidden = !text;
}

/**
 * @param {Promise<unknown>} action
 * @returns {Promise<boolean>} Whether it succeeded. If not, the notice says why.
 */
async function attempt(action) {
  notify("");
  try {
    await action;
    return true;
  } catch (error) {
    notify(error instanceof Error ? error.message : String(error));
    return false;
  }
}

/**
 * Waits for the bot to take up what was sent, and opens its form if it answers with one.
 * @param {{id: string}} sent
 */
async function follow(sent) {
  const modal = await api.acknowledged(sent);
  if (modal) {
    openModal(modal, (texts) => api.submit(person, texts).then((sent) => void attempt(follow(sent))));
  }
}

/** @param {string} id */
function enter(id) {
  channel = id;
  onlyPins = false;
  watch();
}

function startThread() {
  const input = { label: "Name", description: "", placeholder: "", value: "", paragraph: false, required: true };
  const start = (/** @type {string[]} */ [name = ""]) =>
    api.startThread(person, channel, name).then(({ id }) => enter(id));
  openModal({ title: "New thread", inputs: [input] }, start);
}

/** @param {api.View} view */
function draw(view) {
  channel = view.open?.id;
  inCockpit = view.open?.cockpit ?? false;
  const answer = view.messages.findLast((message) => message.by_bot)?.id;
  if (answer !== newestAnswer && byId("notice").textContent === api.UNANSWERED) {
    notify("");
  }
  newestAnswer = answer;
  showSidebar(view, enter);
  onlyPins &&= view.pins.length > 0;
  showHeading(view, onlyPins, () => {
    onlyPins = !onlyPins;
    watch();
  }, startThread);
  showMessages(view, onlyPins, {
    click: (message, customId) => attempt(api.click(person, message, customId).then(follow)),
    react: (message, emoji, remove) => attempt(api.react(person, message, emoji, remove)),
    reply: setReply,
  });
  showComposer(view);
  showPanel(view, (part, action) => attempt(api.signal(part, action)));
}

/** Follows the chosen person and channel, until another is chosen. */
async function watch() {
  watching.abort();
  watching = new AbortController();
  const { signal } = watching;
  notify("");
  /** @type {string | undefined} */
  let after;
  while (!signal.aborted) {
    const view = await api.view({ as: person, ...(channel && { in: channel }), ...(after && { after }) }, signal).catch(
      () => null,
    );
    if (signal.aborted) {
      return;
    }
    if (!view) {
      notify(GONE);
    } else {
      draw(view);
      if (!after) {
        scrollToNewest();
      }
      if (byId("notice").textContent === GONE) {
        notify("");
      }
    }
    after = view ? String(view.revision) : undefined;
    // A busy agent makes more news than anyone can read, and drawing it all would take time from the agent.
    await new Promise((resolve) => setTimeout(resolve, view ? 60 : 1000));
  }
}

byId("people").addEventListener("change", (event) => {
  person = /** @type {HTMLInputElement} */ (event.target).value;
  watch();
});

startComposer((text, file, replyTo) => {
  const sent = api.say(person, channel, text, file, replyTo);
  const wantsAnswer = inCockpit || text.startsWith("/") || text.includes("@Isosceles");
  onlyPins = false;
  attempt(wantsAnswer ? sent.then(follow) : sent);
  scrollToNewest();
  return sent.then(Boolean, () => false);
}, (text) => api.autocomplete(person, channel, text));

anchorEnd(byId("scroller"));
watch();
