//! One message a line.

use std::io::{self, Write};

use futures_util::stream::{BoxStream, StreamExt};
use serde_json::{Value, json};

use crate::Revision;
use crate::protocol::{Answer, Toolbox};

pub fn serve(toolbox: &Toolbox) -> io::Result<()> {
    // More than a pipe holds, as a talkative server writes over time.
    eprintln!("{}", "starting ".repeat(20_000));
    if toolbox.options.revision == Revision::Old {
        forward(toolbox.announcements(json!({})));
    }
    for line in io::stdin().lines() {
        match toolbox.answer(&serde_json::from_str(&line?)?, None) {
            Answer::Message(pieces) => write(pieces)?,
            Answer::Stream(messages) => forward(messages),
            Answer::Nothing | Answer::Hang | Answer::Expired => {}
        }
    }
    if toolbox.options.stubborn {
        std::thread::sleep(isosceles_tests::stack::DEADLINE * 2);
    }
    Ok(())
}

fn write(pieces: impl IntoIterator<Item = String>) -> io::Result<()> {
    let mut output = io::stdout().lock();
    pieces.into_iter().try_for_each(|piece| output.write_all(piece.as_bytes()))?;
    output.write_all(b"\n")
}

fn forward(mut messages: BoxStream<'static, Value>) {
    let work = async move {
        while let Some(message) = messages.next().await {
            write([message.to_string()])?;
        }
        io::Result::Ok(())
    };
    std::thread::spawn(|| isosceles_runtime::block_on(work));
}
