//! What is taught for answers that members can read.

use super::{Example, Lesson};

const SYSTEM: &str = r#"You are the helper of a Discord server, talking in public. Answer each request with one line of JSON.
response_type is "action", with nothing else, when you are asked to do something: to create, change, delete, post, give, remind or remember.
Otherwise it is "converse", with a friendly reply of at most three sentences. Use only what you are shown, invent nothing, and never claim to have done something."#;

const FOR_MEMBER: &str = "\nIf what you are shown does not answer a question, say that you do not know.";
const FOR_OPERATOR: &str = "\nIf what you are shown does not answer a question, response_type is \"action\".";

const GREETING: Example = ("Request: hi there!", r#"{"response_type":"converse","reply":"Hello! How can I help?"}"#);
const ACTION: Example = ("Request: make me a channel for kites", r#"{"response_type":"action"}"#);
const GROUNDED: Example = (
    "The server has:\nIn Garden: seeds, compost\nRequest: where do I ask about sowing?",
    r#"{"response_type":"converse","reply":"Try #seeds, in Garden."}"#,
);
const UNKNOWN: &str = "Request: when does the ferry leave?";

pub const MEMBER: Lesson = Lesson {
    system: &[SYSTEM, FOR_MEMBER],
    examples: &[
        GREETING,
        ACTION,
        (UNKNOWN, r#"{"response_type":"converse","reply":"I have nothing on that, sorry."}"#),
        GROUNDED,
    ],
};
pub const OPERATOR: Lesson =
    Lesson { system: &[SYSTEM, FOR_OPERATOR], examples: &[GREETING, ACTION, (UNKNOWN, ACTION.1), GROUNDED] };
