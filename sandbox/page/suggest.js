// What could come next: a mention, or a slash command's name, an option's name or an option's value.

/**
 * @typedef {object} Suggestion
 * @property {string} label
 * @property {string} hint
 * @property {string} text The whole text once it is taken.
 * @property {boolean} eager Whether Enter takes it unasked. Otherwise Enter sends, since the last word may be prose.
 */

const MOST = 25;
const NAMES = ["Isosceles", "operator", "deputy", "member"];

/**
 * @param {string} typed
 * @returns {Suggestion[]}
 */
function mentions(typed) {
  const [, before, part] = /^([^]*\s|)@(\w*)$/.exec(typed) ?? [];
  const names = NAMES.filter((name) => part !== undefined && name.toLowerCase().startsWith(part.toLowerCase()));
  return names.map((name) => ({ label: `@${name}`, hint: "", text: `${before}@${name} `, eager: name !== part }));
}

/**
 * @param {import("./api.js").Choice[]} values
 * @param {string} typed
 */
function matching(values, typed) {
  const part = typed.replace(/^[#@]/, "").toLowerCase();
  return values.filter(({ label }) => label.toLowerCase().includes(part)).slice(0, MOST);
}

/**
 * @param {string} typed
 * @param {import("./api.js").Command[]} commands
 * @param {() => import("./api.js").Choice[]} ask What the bot suggests for this text, as far as that is known.
 * @returns {Suggestion[]}
 */
export function suggest(typed, commands, ask) {
  const [, name, rest] = /^\/(\S*)(\s[^]*)?$/.exec(typed) ?? [];
  if (name === undefined) {
    return mentions(typed);
  }
  if (rest === undefined) {
    return commands.filter((command) => command.name.startsWith(name.toLowerCase())).map((command) => ({
      label: command.usage,
      hint: command.description,
      text: `/${command.name} `,
      eager: command.name !== name,
    }));
  }
  const options = commands.find((command) => command.name === name)?.options ?? [];
  const word = rest.split(/\s/).at(-1) ?? "";
  const before = typed.slice(0, typed.length - word.length);
  const named = options.find((option) => word.startsWith(`${option.name}:`));
  if (named) {
    const values = named.autocomplete ? ask() : matching(named.values, word.slice(named.name.length + 1));
    return values.map(({ label, value }) => ({
      label,
      hint: "",
      text: `${before}${named.name}:${value} `,
      eager: false,
    }));
  }
  // Between two words of prose, a list of options would only be in the way.
  if (word === "" && !/^\s*(\S+:\S+\s+)*$/.test(rest)) {
    return [];
  }
  return options.filter((option) => option.name.startsWith(word) && !rest.includes(`${option.name}:`)).map(
    ({ name, description }) => ({ label: `${name}:`, hint: description, text: `${before}${name}:`, eager: false }),
  );
}
