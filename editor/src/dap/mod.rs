//! The debug adapter.
//!
//! A launch traces one invocation on the GPU, once. Every later request only moves through that trace or reads it, which
//! is why stepping backwards costs no more than stepping forwards.

mod breakpoints;
mod expression;
mod protocol;
mod session;
mod stepping;
mod variables;

use std::io::{BufRead, Write};
use std::time::Duration;

use anyhow::Context;

pub use self::protocol::Launch;
use self::session::Session;
pub use self::stepping::Traced;

/// Helix takes a step's response to mean that the shader runs. If the next stop comes at the same moment, it may handle
/// the two in the wrong order, and then never shows the stop.
const PAUSE_BEFORE_STOP: Duration = Duration::from_millis(25);

/// Serves one editor until it goes. `trace` runs the shader for a launch; its error is shown to the user.
pub fn serve(
    mut input: impl BufRead,
    output: impl Write,
    trace: &dyn Fn(&Launch) -> anyhow::Result<Traced>,
) -> anyhow::Result<()> {
    let (mut session, mut writer) = (Session::new(trace), protocol::Writer::new(output));
    while let Some(request) = protocol::read(&mut input).context("cannot read the editor's message")? {
        writer.respond(&request, session.answer(&request))?;
        if session.events.iter().any(|(name, _)| *name == "stopped") {
            std::thread::sleep(PAUSE_BEFORE_STOP);
        }
        session.events.drain(..).try_for_each(|(name, body)| writer.event(name, body))?;
        if request.command == "disconnect" {
            break;
        }
    }
    Ok(())
}
