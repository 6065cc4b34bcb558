// Messages, with their embeds, buttons and reactions.

import { button, byId, cssColor, dayAndTime, keepingEnd, make, show } from "./dom.js";

/** @typedef {import("./api.js").Message} Message */
/**
 * @typedef {object} Actions
 * @property {(message: string, customId: string) => void} click
 * @property {(message: string, emoji: string, remove: boolean) => void} react
 * @property {(message: Message) => void} reply
 */

const THUMBS = ["👍", "👎"];

/**
 * @param {string} className
 * @param {import("./api.js").Span[]} spans
 */
function rich(className, spans) {
  const parts = spans.map((span) => make("span", span.styles.join(" "), span.text));
  return parts.length > 0 && make("div", `rich ${className}`, ...parts);
}

/** @param {import("./api.js").Embed} embed */
function drawEmbed(embed) {
  const element = make(
    "div",
    "embed",
    embed.author && make("div", "bold", embed.author),
    rich("title", embed.title),
    rich("", embed.description),
    ...embed.fields.map((field) => make("div", "", rich("bold", field.name), rich("", field.value))),
    embed.footer && make("div", "small", embed.footer),
  );
  if (embed.color !== null) {
    element.style.borderLeftColor = cssColor(embed.color);
  }
  return element;
}

/** @param {import("./api.js").Poll} poll */
function drawPoll(poll) {
  const rule = poll.allow_multiselect ? "Several answers" : "One answer";
  return make(
    "div",
    "embed poll",
    make("div", "title", poll.question.text),
    ...poll.answers.map((answer) => make("div", "answer", answer.poll_media.text)),
    make("div", "small", `${rule} · until ${dayAndTime(new Date(poll.expiry))} · nobody votes in the sandbox`),
  );
}

/** @param {import("./api.js").Attachment} file */
function drawFile({ id, name, size }) {
  const amount = size < 1024 ? `${size} bytes` : `${Math.round(size / 1024)} KiB`;
  const link = make("a", "file", name, make("span", "small", amount));
  link.href = `/attachments/${id}/file`;
  link.download = name;
  return link;
}

/**
 * @param {Message} message
 * @param {Actions} actions
 */
function drawButtons(message, actions) {
  const buttons = message.buttons.map(({ label, emoji, custom_id: customId, url, style, disabled }) => {
    const text = [emoji?.name, label].filter(Boolean).join(" ");
    const element = button(`style-${style}`, () => customId && actions.click(message.id, customId), text);
    // A link would lead out of the sandbox, so it only shows its address.
    element.disabled = disabled || !customId;
    element.title = url ?? "";
    return element;
  });
  return buttons.length > 0 && make("div", "buttons", ...buttons);
}

/**
 * @param {Message} message
 * @param {Actions} actions
 */
function drawReactions({ id, reactions }, actions) {
  const chips = reactions.map(({ emoji, count, mine }) => {
    const chip = button("reaction", () => actions.react(id, emoji, mine), `${emoji} ${count}`);
    chip.setAttribute("aria-pressed", String(mine));
    return chip;
  });
  return chips.length > 0 && make("div", "buttons", ...chips);
}

/**
 * @param {Message} message
 * @param {Actions} actions
 */
function drawTools(message, actions) {
  const thumbs = THUMBS.map((emoji) => {
    const isGiven = message.reactions.some((given) => given.emoji === emoji && given.mine);
    return button("", () => actions.react(message.id, emoji, isGiven), emoji);
  });
  return make("div", "tools", ...thumbs, button("", () => actions.reply(message), "Reply"));
}

/** @param {Message} message */
function drawQuoted({ quoted }) {
  const parts = quoted ? [make("strong", "", quoted.author), quoted.line] : ["The original message was deleted"];
  return make("div", "small quoted", ...parts);
}

/**
 * @param {Message} message
 * @param {Actions} actions
 */
function drawMessage(message, actions) {
  const isBot = message.by_bot;
  const time = new Date(message.posted_us / 1000).toLocaleTimeString([], { timeStyle: "short" });
  const { command } = message;
  const body = make(
    "div",
    "body",
    message.reply_to && drawQuoted(message),
    command && make("div", "small", `${command.by} used `, make("span", "mention", `/${command.name}`)),
    make(
      "div",
      "byline",
      make("strong", "", message.author),
      isBot && make("span", "app", "APP"),
      make("time", "", time),
      message.pinned && make("span", "chip", "pinned"),
    ),
    message.loading && make("div", "thinking", message.text),
    rich("", message.rich.content),
    ...message.rich.embeds.map(drawEmbed),
    message.poll && drawPoll(message.poll),
    ...message.attachments.map(drawFile),
    drawButtons(message, actions),
    drawReactions(message, actions),
    message.ephemeral && make("div", "small", "Only you can see this"),
  );
  const isOurs = isBot && message.author.startsWith("Isosceles");
  const avatar = isOurs ? make("div", "avatar bot") : make("div", "avatar", message.author.charAt(0).toUpperCase());
  const tools = !message.ephemeral && drawTools(message, actions);
  return make("article", message.ephemeral ? "ephemeral" : "", avatar, body, tools);
}

/**
 * @param {import("./api.js").View} view
 * @param {boolean} onlyPins
 * @param {Actions} actions
 */
export function showMessages(view, onlyPins, actions) {
  const list = byId("messages");
  // A button that is drawn again between press and release loses the click, and Stop is on a message that changes.
  if (list.querySelector(".buttons :hover:active:enabled")) {
    return;
  }
  const messages = onlyPins ? view.pins : view.messages;
  list.hidden = byId("posts").hasChildNodes();
  list.dataset.empty = view.open?.writable ? "Nothing here yet. Type / to see the commands." : "Nothing here.";
  keepingEnd(byId("scroller"), () => show(list, messages, (message) => drawMessage(message, actions)));
}

export function scrollToNewest() {
  const scroller = byId("scroller");
  scroller.scrollTop = scroller.scrollHeight;
}
