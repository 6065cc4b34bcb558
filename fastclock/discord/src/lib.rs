//! The Discord side: the gateway, acknowledgements, cards and reversible calls.

mod api;
mod asked;
pub mod card;
mod commands;
mod courier;
mod gateway;
mod hearing;
mod inspect;
mod intake;
mod login;
pub mod meters;
mod painter;
mod ration;
mod rest;
mod suggest;
mod ticket;
mod wire;
mod write;

pub use api::Api;
pub use asked::BlueprintReader;
pub use courier::{Courier, Matter};
pub use gateway::listen;
pub use inspect::{Logins, Profile, inspect};
pub use intake::{Arrival, Inbox, Intake, Setups};
pub use login::{CONTENT_IS_OFF, ENDPOINT_IS_SET, Gateway, LoginError, identify, log_in, whose};
pub use rest::{Call, Rest, RestError, call, id};
pub use ticket::Ticket;
