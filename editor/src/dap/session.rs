//! Answers the requests of one debugging session.

use std::panic::{AssertUnwindSafe, catch_unwind};

use reglow_debug::{SourceLine, Step};
use reglow_protocol::panic_text;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::breakpoints::Breakpoints;
use super::expression;
use super::protocol::{Launch, Request};
use super::stepping::Direction::{self, Backwards, Forwards};
use super::stepping::{Stride, Traced, first_step_in_calls, goal, stops};
use super::variables::{Lists, Writes};

/// The one invocation is the one thread.
const THREAD: u32 = 1;
const FAULT_FILTER: &str = "fault";
const NOT_LAUNCHED: &str = "no shader has been launched";

pub struct Session<'a> {
    trace: &'a dyn Fn(&Launch) -> anyhow::Result<Traced>,
    traced: Option<Traced>,
    /// The index of the step that the debugger has stopped after.
    position: Option<usize>,
    /// The position before that one.
    last_position: Option<usize>,
    breakpoints: Breakpoints,
    stops_on_entry: bool,
    stops_at_fault: bool,
    /// The number that the editor gives to a file's first line, and to a line's first column.
    first_line: u32,
    first_column: u32,
    lists: Lists,
    /// The events that follow the response, each with its name.
    pub events: Vec<(&'static str, Value)>,
}

fn parse<T: DeserializeOwned>(arguments: &Value) -> Result<T, String> {
    T::deserialize(arguments).map_err(|error| error.to_string())
}

impl<'a> Session<'a> {
    pub fn new(trace: &'a dyn Fn(&Launch) -> anyhow::Result<Traced>) -> Self {
        let (traced, position, breakpoints, stops_on_entry, stops_at_fault, lists, events) = Default::default();
        Self {
            trace,
            traced,
            position,
            last_position: None,
            breakpoints,
            stops_on_entry,
            stops_at_fault,
            first_line: 1,
            first_column: 1,
            lists,
            events,
        }
    }

    /// The body of the response, which is null for one without, or its error. A panic fails this one request.
    pub fn answer(&mut self, request: &Request) -> Result<Value, String> {
        let answer = catch_unwind(AssertUnwindSafe(|| self.dispatch(&request.command, &request.arguments)));
        answer.unwrap_or_else(|panic| Err(format!("Reglow failed on this: {}", panic_text(&*panic))))
    }

    fn dispatch(&mut self, command: &str, arguments: &Value) -> Result<Value, String> {
        match command {
            "initialize" => return Ok(self.initialize(arguments)),
            "launch" => self.launch(&parse(arguments)?)?,
            "setBreakpoints" => {
                let traced = self.traced.as_ref().ok_or(NOT_LAUNCHED)?;
                return Ok(json!({ "breakpoints": self.breakpoints.set(traced, parse(arguments)?, self.first_line) }));
            }
            "setExceptionBreakpoints" => {
                self.stops_at_fault = parse::<Vec<String>>(&arguments["filters"])?.iter().any(|it| it == FAULT_FILTER);
            }
            "configurationDone" => {
                self.events.push(("thread", json!({ "reason": "started", "threadId": THREAD })));
                self.go(Forwards, if self.stops_on_entry { Stride::Into } else { Stride::ToTheEnd })?
            }
            "continue" => return self.go(Forwards, Stride::ToTheEnd).map(|()| json!({ "allThreadsContinued": true })),
            "next" => self.go(Forwards, Stride::Over)?,
            "stepIn" => self.go(Forwards, Stride::Into)?,
            "stepOut" => self.go(Forwards, Stride::Out)?,
            "stepBack" => self.go(Backwards, Stride::Over)?,
            "reverseContinue" => self.go(Backwards, Stride::ToTheEnd)?,
            "threads" => {
                let thread =
                    self.traced.iter().map(|it| json!({ "id": THREAD, "name": it.trace.recording.pin.to_string() }));
                return Ok(json!({ "threads": Vec::from_iter(thread) }));
            }
            "stackTrace" => return self.stack(arguments),
            "scopes" => return self.scopes(arguments),
            "variables" => {
                let variables = self.lists.describe(parse(&arguments["variablesReference"])?);
                return Ok(json!({ "variables": variables.ok_or("those variables are of an earlier stop")? }));
            }
            "evaluate" => return self.evaluate(arguments),
            "source" => {
                let (files, reference) = (self.traced()?.trace.files(), parse::<usize>(&arguments["sourceReference"])?);
                return Ok(
                    json!({ "content": files.get(reference.wrapping_sub(1)).ok_or("there is no such source")?.text() }),
                );
            }
            "disconnect" => {}
            _ => return Err(format!("Reglow does not answer `{command}`")),
        }
        Ok(Value::Null)
    }

    fn initialize(&mut self, arguments: &Value) -> Value {
        self.first_line = u32::from(arguments["linesStartAt1"] != false);
        self.first_column = u32::from(arguments["columnsStartAt1"] != false);
        json!({
            "supportsConfigurationDoneRequest": true,
            "supportsConditionalBreakpoints": true,
            "supportsStepBack": true,
            "supportsEvaluateForHovers": true,
            "exceptionBreakpointFilters": [
                { "filter": FAULT_FILTER, "label": "First NaN, infinity or undefined result", "default": true },
            ],
        })
    }

    /// Breakpoints are asked for only after the trace, so that each can be checked against its lines at once.
    fn launch(&mut self, launch: &Launch) -> Result<(), String> {
        let traced = (self.trace)(launch).map_err(|error| format!("{error:#}"))?;
        if traced.trace.is_truncated() {
            self.say(format!("the trace is cut after {} steps", traced.trace.steps().len()));
        }
        (self.traced, self.position, self.stops_on_entry) = (Some(traced), None, launch.stop_on_entry);
        self.events.push(("initialized", json!({})));
        Ok(())
    }

    fn traced(&self) -> Result<&Traced, String> {
        Ok(self.traced.as_ref().ok_or(NOT_LAUNCHED)?)
    }

    fn step(&self) -> Result<Step<'_>, String> {
        let trace = &self.traced()?.trace;
        Ok(self.position.and_then(|index| trace.step(index)).ok_or("the shader has not stopped anywhere")?)
    }

    fn say(&mut self, text: String) {
        self.events.push(("output", json!({ "category": "console", "output": text + "\n" })));
    }

    fn go(&mut self, direction: Direction, stride: Stride) -> Result<(), String> {
        let trace = &self.traced()?.trace;
        let (writes, is_goal) = (Writes::new(trace), goal(self.step().ok(), stride));
        // A fault is shown at the first stop after it, which is that of its own line if that line writes anything.
        let fault = trace.first_fault().filter(|_| self.stops_at_fault);
        let fault =
            fault.and_then(|fault| Some((stops(trace, fault.step?.checked_sub(1), Forwards).next()?.index, fault)));
        // The line that is shown has run, so a step into its calls goes back, unless the user has just come out of them.
        let calls = self.step().ok().filter(|_| stride == Stride::Into).and_then(|step| {
            let first = first_step_in_calls(trace, step)?;
            self.last_position.is_none_or(|last| !(first..step.index).contains(&last)).then_some(first)
        });
        let from = calls.map_or(self.position, |first| first.checked_sub(1));
        let stop = stops(trace, from, direction).find_map(|step| {
            let (reason, text) = match self.breakpoints.is_hit(step, &writes) {
                _ if let Some((_, fault)) = fault.filter(|(index, _)| *index == step.index) => {
                    ("exception", Some(format!("line {}: {}", fault.line.number, fault.message)))
                }
                Ok(true) => ("breakpoint", None),
                Err(message) => ("breakpoint", Some(message)),
                Ok(false) if is_goal(step) => (if self.position.is_some() { "step" } else { "entry" }, None),
                Ok(false) => return None,
            };
            Some((step.index, reason, text))
        });
        let start =
            || Some((stops(trace, None, Forwards).next()?.index, "entry", None)).filter(|_| direction == Backwards);
        let Some((index, reason, text)) = stop.or_else(start) else { return self.end() };
        (self.last_position, self.lists) = (self.position.replace(index), Lists::default());
        let mut stopped = json!({ "reason": reason, "threadId": THREAD, "allThreadsStopped": true });
        if let Some(text) = text {
            stopped["text"] = json!(text);
            self.say(text);
        }
        self.events.push(("stopped", stopped));
        Ok(())
    }

    fn end(&mut self) -> Result<(), String> {
        let trace = &self.traced()?.trace;
        let fault = trace
            .first_fault()
            .map(|it| format!("first fault, at {}:{}: {}", trace.file(it.line).name, it.line.number, it.message));
        let output = trace.output().map(|colour| format!("{} is {colour}", trace.recording.pin));
        let output = if trace.is_discarded() { Some(format!("{} is discarded", trace.recording.pin)) } else { output };
        fault.into_iter().chain(output).for_each(|line| self.say(line));
        self.position = None;
        self.events.push(("terminated", json!({})));
        Ok(())
    }

    /// A frame's id is its depth from the top of the stack, counted from 1.
    fn stack(&self, arguments: &Value) -> Result<Value, String> {
        let (traced, stack) = (self.traced()?, self.step()?.stack());
        let frames = stack.iter().zip(1..).map(|(frame, id)| {
            let line = frame.line.number - 1 + self.first_line;
            json!({ "id": id, "name": frame.function, "source": source(traced, frame.line), "line": line, "column": self.first_column })
        });
        let count = |name: &str| arguments[name].as_u64().filter(|&count| count > 0).map(|count| count as usize);
        let frames =
            Vec::from_iter(frames.skip(count("startFrame").unwrap_or(0)).take(count("levels").unwrap_or(usize::MAX)));
        Ok(json!({ "stackFrames": frames, "totalFrames": stack.len() }))
    }

    /// The call of the frame that a request names, or else the innermost.
    fn call(&self, arguments: &Value) -> Result<u32, String> {
        let id = arguments["frameId"].as_u64().unwrap_or(1) as usize;
        Ok(self.step()?.stack().get(id.wrapping_sub(1)).ok_or("there is no such frame")?.call)
    }

    fn scopes(&mut self, arguments: &Value) -> Result<Value, String> {
        let (step, values) =
            (self.step()?, |steps: Vec<Step>| Vec::from_iter(steps.iter().map(|it| (it.name(), it.value()))));
        let scopes = [("Locals", values(step.variables(self.call(arguments)?))), ("Globals", values(step.globals()))];
        let scopes = scopes.into_iter().filter(|(name, list)| *name == "Locals" || !list.is_empty());
        let describe =
            |(name, list)| json!({ "name": name, "variablesReference": self.lists.add(list), "expensive": false });
        Ok(json!({ "scopes": Vec::from_iter(scopes.map(describe)) }))
    }

    fn evaluate(&mut self, arguments: &Value) -> Result<Value, String> {
        let (step, call, writes) = (self.step()?, self.call(arguments)?, Writes::new(&self.traced()?.trace));
        let value =
            expression::evaluate(&parse::<String>(&arguments["expression"])?, &|name| writes.value(step, call, name))?;
        Ok(json!({ "result": value.to_string(), "variablesReference": self.lists.add_parts(value) }))
    }
}

/// The editor asks for the text of a file that is not on the disk, such as a library's or a tab of an export.
fn source(Traced { trace, folder }: &Traced, line: SourceLine) -> Value {
    let name = &trace.file(line).name;
    match folder.join(name.as_str()) {
        path if path.is_file() => {
            json!({ "name": name, "path": std::path::absolute(&path).unwrap_or(path).to_string_lossy() })
        }
        _ => json!({ "name": name, "sourceReference": line.file + 1 }),
    }
}
