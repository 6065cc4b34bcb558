//! The fast clock's decisions. Nothing here does I/O or reads a clock: [`Agent`] takes inputs and the time, and
//! returns records and effects for a driver to carry out.

mod act;
mod agent;
mod attempts;
mod book;
mod button;
mod directive;
mod gate;
mod io;
mod limits;
mod lookup;
mod normalize;
mod offer;
mod pool;
mod read_back;
mod recovery;
mod rehearsal;
mod review;
pub mod setup;
mod talk;
mod write;

pub use agent::{Activity, Agent, Assemble, Pause, Status, TalkView, View};
pub use attempts::{Attempt, Score};
pub use book::Book;
pub use button::{Button, Verb};
pub use directive::{Directive, Done, Stage, StepState};
pub use gate::{Caller, Door, Gate, Operator, Person};
pub use io::{Batch, Command, Cue, Effect, Facts, Input, Look, Query, Snapshot, Wrote};
pub use limits::{DIRECTIVE_LENGTH_MAX, FILE_LENGTH_MAX, LATE_MAX, Limits, POST_LENGTH_MAX};
pub use lookup::{id_in, look_up};
pub use normalize::{Normalizer, Plan, Refusal, Source, Trust, closed, split};
pub use pool::{Outage, Pool};
pub use recovery::{AuditEntry, Evidence};
pub use talk::{Entrance, Quoted, Said, Talk, TalkButton, TalkStage, TalkVerb};
pub use write::{Approved, Write};
