//! Outlines: categories and their channels, indented, listed, under headings or drawn as a tree.

mod line;

use isosceles_shared::blueprint::{Blueprint, Entry, RoleEntry};
use isosceles_shared::slug;

use self::line::{Line, Sort, after_marker, role_names};
use crate::label::quoted;
use crate::text::{NO_BREAK_SPACE, untabbed};
use crate::{BlueprintError, CHANNELS_MAX, at};

/// A title, a category and a channel.
const LEVELS_MAX: usize = 3;

struct Node {
    line: Line,
    children: Vec<Node>,
}

pub fn read(text: &str) -> Result<Blueprint, BlueprintError> {
    if is_flattened(text.trim()) {
        return Err(BlueprintError::Flattened);
    }
    let (mut blueprint, mut top) = (Blueprint { outline: true, ..Blueprint::default() }, Vec::new());
    let mut lines = Vec::new();
    for (line, number) in untabbed(&text.replace(NO_BREAK_SPACE, " "), 4).lines().zip(1..) {
        if let Some(list) = line.trim_start().strip_prefix("Roles:").filter(|list| !list.trim().is_empty()) {
            blueprint.roles.extend(role_names(list).map(|name| RoleEntry { name, ..RoleEntry::default() }));
        } else {
            lines.extend(Line::read(number, line));
        }
    }
    // An outline has no ids to tell namesakes apart by.
    let mut seen = std::collections::HashSet::new();
    blueprint.roles.retain(|role| seen.insert(role.name.clone()));
    // One may be a title.
    if lines.len() > CHANNELS_MAX + 1 {
        return Err(BlueprintError::TooManyChannels(lines.len()));
    }
    lines.into_iter().try_for_each(|line| place(&mut top, line, 1))?;
    // A single line above categories is the server's name.
    if let [title] = &mut top[..]
        && title.children.iter().any(|node| !node.children.is_empty() || node.line.sort == Sort::Category)
    {
        top = std::mem::take(&mut title.children);
    }
    let has_categories = top.iter().any(|node| !node.children.is_empty() || node.line.sort == Sort::Category);
    for (index, Node { line, children }) in top.into_iter().enumerate() {
        let is_category = match line.sort {
            _ if !children.is_empty() => true,
            Sort::Category => true,
            Sort::Channel => false,
            Sort::Unsaid => has_categories && slug(&line.entry.name) != line.entry.name,
        };
        if is_category && children.is_empty() && index == 0 && line.sort == Sort::Unsaid {
            let name = quoted(&line.entry.name);
            let remedy = "Take it out, begin it with # for a channel, or end it with (category)";
            return at(line.number, format!("{name} has nothing under it, and may be a title. {remedy}"));
        } else if is_category {
            let channels = children.into_iter().map(channel).collect::<Result<_, _>>()?;
            blueprint.categories.push(Entry { channels, slowmode: None, ..line.entry });
        } else {
            blueprint.channels.push(channel(Node { line, children })?);
        }
    }
    Ok(blueprint)
}

fn place(siblings: &mut Vec<Node>, line: Line, level: usize) -> Result<(), BlueprintError> {
    let is_flush = || siblings.iter().flat_map(|node| &node.children).all(|child| child.line.depth == line.depth);
    let is_held = |last: &Node| {
        last.line.depth < line.depth || (last.line.depth == line.depth && follows(last, &line, level) && is_flush())
    };
    let is_held = siblings.last().is_some_and(is_held);
    match siblings.last_mut().filter(|_| is_held) {
        Some(last) if last.line.sort == Sort::Channel || level == LEVELS_MAX => too_deep(&last.line, &line),
        Some(last) => place(&mut last.children, line, level + 1),
        None => {
            siblings.push(Node { line, children: Vec::new() });
            Ok(())
        }
    }
}

/// With no indents at all, a category still holds the channels that follow it.
fn follows(above: &Node, line: &Line, level: usize) -> bool {
    let is_titled = level == 1 && slug(&above.line.entry.name) != above.line.entry.name;
    match (above.line.sort, line.sort) {
        (Sort::Channel, _) | (_, Sort::Category) => false,
        (Sort::Category, _) => true,
        (Sort::Unsaid, Sort::Channel) => is_titled,
        (Sort::Unsaid, Sort::Unsaid) => {
            let uses_sigils = above.children.iter().any(|child| child.line.sort == Sort::Channel);
            let is_next_title = is_shouted(line) || (uses_sigils && slug(&line.entry.name) != line.entry.name);
            is_titled && is_shouted(&above.line) && !is_next_title
        }
    }
}

fn is_shouted(line: &Line) -> bool {
    line.entry.name.contains(char::is_uppercase) && !line.entry.name.contains(char::is_lowercase)
}

fn channel(Node { line, children }: Node) -> Result<Entry, BlueprintError> {
    let name = quoted(&line.entry.name);
    if let Some(child) = children.first() {
        too_deep(&line, &child.line)
    } else if line.sort == Sort::Category {
        at(line.number, format!("{name} is a category inside another, and Discord's do not nest"))
    } else if ["->", "→"].iter().any(|arrow| line.entry.name.contains(&format!(" {arrow} "))) {
        at(line.number, format!("{name} is not a channel's name. Put each channel on a line below its category"))
    } else {
        Ok(line.entry)
    }
}

fn too_deep<T>(above: &Line, line: &Line) -> Result<T, BlueprintError> {
    let (name, above) = (quoted(&line.entry.name), quoted(&above.entry.name));
    at(line.number, format!("{name} is under {above}, which is a channel. An outline has only categories and channels"))
}

/// One line that still has the markers or indents of several.
fn is_flattened(text: &str) -> bool {
    let is_mark = |word: &&str| word.starts_with('#') || after_marker(&format!("{word} ")).is_some();
    let later_marks = || text.split_whitespace().skip(1).filter(is_mark).filter(|word| *word != "-").count();
    let dashes = || text.matches(" - ").count() + usize::from(text.starts_with("- "));
    !text.contains('\n') && (text.contains("  ") || text.contains('\t') || later_marks() > 0 || dashes() > 1)
}
