//! The sandbox itself: that it is as strict as Discord, and that its launcher and command line do as they say.

mod access;
mod answers;
mod arranging;
mod bot;
mod chat;
mod cli;
mod company;
mod container;
mod content;
mod creating;
mod faults;
mod gateway;
mod guard;
mod interactions;
mod launcher;
mod messages;
mod options;
mod roles;
mod server_file;
mod typing;
