// The sandbox's control API, and the shapes of its answers.

/**
 * @typedef {{text: string, styles: string[]}} Span
 * @typedef {{name: Span[], value: Span[]}} Field
 * @typedef {{color: ?number, author: ?string, title: Span[], description: Span[], fields: Field[],
 *   footer: ?string}} Embed
 * @typedef {{label?: string, emoji?: {name: string}, custom_id?: string, url?: string, style: number,
 *   disabled: boolean}} Button
 * @typedef {{id: string, name: string, size: number}} Attachment
 * @typedef {{question: {text: string}, answers: {poll_media: {text: string}}[], expiry: string,
 *   allow_multiselect: boolean}} Poll
 * @typedef {{emoji: string, count: number, mine: boolean}} Reaction
 * @typedef {{id: string, author: string, posted_us: number, ephemeral: boolean, loading: boolean, text: string,
 *   unfinished: boolean, command: ?{name: string, by: string}, buttons: Button[], attachments: Attachment[],
 *   by_bot: boolean, pinned: boolean, poll: ?Poll, reply_to: ?string, quoted: ?{author: string, line: ?string},
 *   reactions: Reaction[], rich: {content: Span[], embeds: Embed[]}}} Message
 * @typedef {{id: string, name: string, kind: string, topic: ?string, private: boolean, writable: boolean,
 *   parent: ?string, thread: boolean, slowmode: number, cockpit: boolean, threadable: boolean}} Channel
 * @typedef {{name: string, color: number}} Role
 * @typedef {{name: string, description: ?string, start_us: number, place: ?string}} ScheduledEvent
 * @typedef {{label: string, value: string}} Choice
 * @typedef {{name: string, description: string, values: Choice[], autocomplete: boolean}} Option
 * @typedef {{name: string, description: string, usage: string, options: Option[]}} Command
 * @typedef {{label: string, description: string, placeholder: string, value: string, paragraph: boolean,
 *   required: boolean}} Input
 * @typedef {{title: string, inputs: Input[]}} Modal
 * @typedef {"fastclock" | "slowclock" | "nats"} Part
 * @typedef {{state: "absent" | "stopped" | "frozen" | "running", pid: ?number}} Process
 * @typedef {{model: string, model_fault: string, slots: number, requests: string[]}} Worker
 * @typedef {{number: number, subject: string, bytes: number, message: unknown}} Traffic
 * @typedef {{seq: number, directive: ?number, event: string, summary: string, whole: string}} LedgerRow
 * @typedef {{revision: number, server: string, open: ?Channel, channels: Channel[], roles: Role[],
 *   pins: Message[], events: ScheduledEvent[],
 *   messages: Message[], commands: Command[], processes: Record<Part, Process>, connected: boolean,
 *   bus: {linked: boolean, worker: ?Worker, traffic: Traffic[]}, ledger: LedgerRow[]}} View
 */

export const UNANSWERED = "The agent has not answered that message.";

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function call(path, options) {
  const response = await fetch(`/control/${path}`, options);
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response.json();
}

/**
 * @param {string} path
 * @param {object} body
 */
function post(path, body) {
  return call(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

/**
 * What a person sees. With `after`, the answer comes once there is news, or after half a second.
 * @param {{as: string, in?: string, after?: string}} query
 * @param {AbortSignal} signal
 * @returns {Promise<View>}
 */
export function view(query, signal) {
  return call(`page?${new URLSearchParams(query)}`, { signal });
}

/**
 * @param {string} person
 * @param {string | undefined} channel
 * @param {string} text
 * @param {File} [file]
 * @param {string} [replyTo]
 * @returns {Promise<{id: string}>}
 */
export async function say(person, channel, text, file, replyTo) {
  if (file && file.size > 10 << 20) {
    throw new Error(`${file.name} is over 10 MiB, which is Discord's limit.`);
  }
  const stored = file &&
    await call(`files?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file });
  const manner = text.startsWith("/") ? {} : { plain: true, reply_to: replyTo };
  return post("say", { as: person, in: channel, text, file: stored?.id, ...manner });
}

/**
 * What the bot suggests for the option at the end of an unfinished command.
 * @param {string} person
 * @param {string | undefined} channel
 * @param {string} text
 * @returns {Promise<Choice[]>}
 */
export async function autocomplete(person, channel, text) {
  /** @type {{choices: {name: string, value: string | number}[]}} */
  const { choices } = await post("suggest", { as: person, in: channel, text });
  return choices.map(({ name, value }) => ({ label: name, value: String(value) }));
}

/**
 * @param {string} person
 * @param {string} message
 * @param {string} emoji
 * @param {boolean} remove
 * @returns {Promise<unknown>}
 */
export function react(person, message, emoji, remove) {
  return post("react", { as: person, message, emoji, remove });
}

/**
 * @param {string} person
 * @param {string | undefined} channel
 * @param {string} name
 * @returns {Promise<{id: string}>}
 */
export function startThread(person, channel, name) {
  return post("edits", { as: person, edit: "create_thread", channel, name });
}

/**
 * @param {string} person
 * @param {string[]} texts
 * @returns {Promise<{id: string}>}
 */
export function submit(person, texts) {
  return post("submit", { as: person, texts });
}

/**
 * @param {string} person
 * @param {string} message
 * @param {string} customId
 * @returns {Promise<{id: string}>}
 */
export function click(person, message, customId) {
  return post("click", { as: person, message, custom_id: customId });
}

/**
 * @param {Part} part
 * @param {string} action
 * @returns {Promise<unknown>}
 */
export function signal(part, action) {
  return post(`processes/${part}/${action}`, {});
}

/**
 * Resolves once the bot has acknowledged a command or click, and fails if it does not.
 * @param {{id: string}} sent
 * @returns {Promise<?Modal>} The form that the bot opened, if it did.
 */
export async function acknowledged({ id }) {
  let outcome = await call(`outcomes/${id}`);
  while (outcome.stage === "sent") {
    outcome = await call(`outcomes/${id}?after=${outcome.revision}`);
  }
  if (outcome.stage === "missed") {
    throw new Error("The application did not respond. Is fastclock running?");
  }
  if (outcome.stage === "ignored") {
    throw new Error(UNANSWERED);
  }
  return outcome.modal;
}
