//! A trace as one JSON object.

use reglow_debug::{Trace, Value};
use reglow_protocol::FileName;
use serde::{Serialize, Serializer};

#[derive(Serialize)]
struct Object<'a> {
    #[serde(serialize_with = "steps")]
    steps: &'a Trace,
    first_fault: Option<Fault<'a>>,
    truncated: bool,
    output: Option<Value>,
    discarded: bool,
    pass: &'a str,
    effect: &'a str,
}

#[derive(Serialize)]
struct Step<'a> {
    file: &'a FileName,
    line: u32,
    function: &'a str,
    name: String,
    value: Value,
}

#[derive(Serialize)]
struct Fault<'a> {
    file: &'a FileName,
    line: u32,
    function: &'a str,
    message: &'a str,
    step: Option<usize>,
}

/// A trace may have a million steps, so each is decoded only while it is written.
fn steps<S: Serializer>(trace: &&Trace, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(trace.steps().map(|step| Step {
        file: &trace.file(step.line()).name,
        line: step.line().number,
        function: step.function(),
        name: step.name(),
        value: step.value(),
    }))
}

pub fn object(trace: &Trace) -> String {
    let first_fault = trace.first_fault().map(|fault| Fault {
        file: &trace.file(fault.line).name,
        line: fault.line.number,
        function: &fault.function,
        message: &fault.message,
        step: fault.step,
    });
    let object = Object {
        steps: trace,
        first_fault,
        truncated: trace.is_truncated(),
        output: trace.output(),
        discarded: trace.is_discarded(),
        pass: &trace.recording.pass,
        effect: &trace.recording.effect,
    };
    serde_json::to_string(&object).expect("every key is a string")
}
