// The list of channels, threads, events and roles; and the open channel's heading and forum posts.

import { button, byId, cssColor, dayAndTime, make, show } from "./dom.js";

/** @type {Record<string, string>} */
const ICONS = { text: "#", voice: "♪", stage: "◎", forum: "≡", announcement: "!" };

/** @param {import("./api.js").Channel} channel */
function icon(channel) {
  const element = make("span", "icon", channel.thread ? "↳" : ICONS[channel.kind]);
  element.title = channel.thread ? "thread" : `${channel.kind} channel`;
  return element;
}

/** @param {import("./api.js").Role} role */
function drawRole(role) {
  const element = make("span", "chip role", role.name);
  if (role.color) {
    element.style.setProperty("--color", cssColor(role.color));
  }
  return element;
}

/** @param {import("./api.js").ScheduledEvent} event */
function drawEvent(event) {
  const when = dayAndTime(new Date(event.start_us / 1000));
  const lines = [`${when} · ${event.place}`, event.description].map((line) => line && make("div", "small", line));
  return make("div", "event", event.name, ...lines);
}

/**
 * @param {import("./api.js").View} view
 * @param {(id: string) => void} open
 */
export function showSidebar(view, open) {
  show(byId("server"), [view.server], (name) => make("span", "", name));
  const rows = view.channels.map((channel) => ({ channel, isOpen: channel.id === view.open?.id }));
  const events = view.events.length ? [{ events: view.events }] : [];
  show(byId("channels"), [...rows, ...events, ...(view.roles.length ? [{ roles: view.roles }] : [])], (row) => {
    if ("roles" in row) {
      return make("section", "", make("h2", "", "Roles"), make("div", "roles", ...row.roles.map(drawRole)));
    }
    if ("events" in row) {
      return make("section", "", make("h2", "", "Events"), ...row.events.map(drawEvent));
    }
    const { channel, isOpen } = row;
    if (channel.kind === "category") {
      return make("h2", "", channel.name);
    }
    const lock = channel.private && make("span", "chip", "private");
    const parts = [icon(channel), make("span", "name", channel.name), lock];
    const element = button(channel.thread ? "channel thread" : "channel", () => open(channel.id), ...parts);
    element.setAttribute("aria-current", String(isOpen));
    return element;
  });
  const posts = view.channels.filter(({ parent }) => view.open?.kind === "forum" && parent === view.open.id);
  show(byId("posts"), posts, (post) => button("post", () => open(post.id), post.name));
}

/**
 * @param {import("./api.js").View} view
 * @param {boolean} onlyPins
 * @param {() => void} togglePins
 * @param {() => void} startThread
 */
export function showHeading({ open, pins }, onlyPins, togglePins, startThread) {
  const parts = open ? [{ open }, ...(pins.length ? [{ pins: pins.length, onlyPins }] : [])] : [];
  show(byId("heading"), [...parts, ...(open?.threadable ? [{ label: "New thread" }] : [])], (part) => {
    if ("label" in part) {
      return button("chip", startThread, part.label);
    }
    if ("pins" in part) {
      const element = button("chip", togglePins, `${part.pins} pinned`);
      element.setAttribute("aria-pressed", String(part.onlyPins));
      return element;
    }
    const { name, topic, slowmode } = part.open;
    const slow = slowmode > 0 && make("span", "topic", `Slowmode ${slowmode} s`);
    return make("div", "", icon(part.open), make("strong", "", name), slow, make("span", "topic", topic));
  });
}
