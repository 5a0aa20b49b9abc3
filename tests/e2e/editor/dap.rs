//! The debug adapter.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::session::read;
use crate::harness::*;

const LIBRARY: &str = "float twice(float x) {
    float y = x * 2.0;
    return y;
}";
const MAIN: &str = "#include \"lib.glsl\"
void main() {
    vec2 p = gl_FragCoord.xy;
    float sum = 0.0;
    for (int i = 0; i < 3; i++) {
        // Nothing is written here.
        sum += twice(p.x);
    }
    float root = sqrt(-sum);
    gl_FragColor = vec4(sum);
}";

struct Client {
    adapter: Child,
    output: BufReader<ChildStdout>,
}

impl Client {
    /// With the response to `launch`.
    fn launch(project: &Project, more: Value) -> (Self, Value) {
        let mut adapter = project.command(&["dap"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client = Self { output: BufReader::new(adapter.stdout.take().unwrap()), adapter };
        client.ask("initialize", json!({}));
        let mut arguments = json!({ "program": project.path("a.frag"), "pixel": [10, 20], "size": [32, 32] });
        arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let response = client.request("launch", arguments);
        (client, response)
    }

    fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::from_fn(|| read(&mut self.output)).find(wanted).expect("the adapter ended")
    }

    fn request(&mut self, command: &str, arguments: Value) -> Value {
        let body = json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments }).to_string();
        write!(self.adapter.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        self.until(|message| message["type"] == "response")
    }

    #[track_caller]
    fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let mut response = self.request(command, arguments);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    /// Why the debugger stopped, and its stack.
    #[track_caller]
    fn go(&mut self, command: &str) -> String {
        self.ask(command, json!({ "threadId": 1 }));
        let event = self.until(|message| message["event"] == "stopped" || message["event"] == "terminated");
        let Some(reason) = event["body"]["reason"].as_str() else { return "terminated".into() };
        let frames = self.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"].take();
        let frames =
            frames.as_array().unwrap().iter().map(|it| format!(" {}:{}", it["name"].as_str().unwrap(), it["line"]));
        format!("{reason}{}", String::from_iter(frames))
    }

    fn variables(&mut self, of: &Value) -> Vec<Value> {
        let found = self.ask("variables", json!({ "variablesReference": of["variablesReference"] }));
        found["variables"].as_array().unwrap().clone()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.adapter.kill();
        let _ = self.adapter.wait();
    }
}

fn project() -> Project {
    Project::new(&[("a.frag", MAIN), ("lib.glsl", LIBRARY)])
}

#[test]
fn steps_go_in_over_out_and_back() {
    let project = project();
    let (mut client, _) = Client::launch(&project, json!({ "stopOnEntry": true }));
    client.ask("setExceptionBreakpoints", json!({ "filters": ["fault"] }));
    for (command, expected) in [
        ("configurationDone", "entry main:3"),
        ("next", "step main:4"),
        ("next", "step main:5"),
        ("stepIn", "step twice:1 main:7"),
        ("stepIn", "step twice:2 main:7"),
        ("stepOut", "step main:7"),
        ("next", "step main:5"),
        ("next", "step main:7"),
        ("stepIn", "step twice:1 main:7"),
        ("stepOut", "step main:7"),
        ("stepIn", "step main:5"),
        ("stepBack", "step main:7"),
        ("stepBack", "step main:5"),
        ("reverseContinue", "entry main:3"),
        ("continue", "exception main:9"),
        ("continue", "terminated"),
    ] {
        assert_eq!(client.go(command), expected, "{command}");
    }
}

#[test]
fn a_breakpoint_stops_where_its_condition_holds() {
    let project = project();
    let (mut client, _) = Client::launch(&project, json!({}));
    let breakpoints =
        json!([{ "line": 6, "condition": "i == 1 && p.x > 10" }, { "line": 4, "condition": "i +" }, { "line": 11 }]);
    let set = client
        .ask("setBreakpoints", json!({ "source": { "path": project.path("a.frag") }, "breakpoints": breakpoints }));
    assert_eq!(set["breakpoints"][0], json!({ "verified": true, "line": 7 }));
    assert_eq!([&set["breakpoints"][1]["verified"], &set["breakpoints"][2]["verified"]], [false, false]);
    assert_eq!(client.go("configurationDone"), "breakpoint main:7");

    let scopes = client.ask("scopes", json!({ "frameId": 1 }));
    let locals = client.variables(&scopes["scopes"][0]);
    let shown = Vec::from_iter(locals.iter().map(|it| format!("{}={}", it["name"], it["value"]).replace('"', "")));
    assert_eq!(shown, ["p=(10.5, 11.5)", "sum=42.0", "i=1"]);
    assert_eq!(client.variables(&locals[0])[1]["value"], "11.5");
    assert_eq!(client.ask("evaluate", json!({ "expression": "sum / p.x" }))["result"], "4.0");

    client.ask(
        "setBreakpoints",
        json!({ "source": { "path": project.path("lib.glsl") }, "breakpoints": [{ "line": 2 }] }),
    );
    assert_eq!(client.go("reverseContinue"), "breakpoint twice:2 main:7");
    assert_eq!(client.ask("evaluate", json!({ "expression": "sum", "frameId": 2 }))["result"], "21.0");
}

#[test]
fn a_launch_that_fails_says_why() {
    let project = project();
    for (more, words) in [(json!({ "args": ["--frames=0"] }), "--frames"), (json!({ "pixel": [99, 0] }), "99")] {
        let (_, response) = Client::launch(&project, more);
        assert!(response["message"].as_str().is_some_and(|it| it.contains(words)), "{response}");
    }
    project.write("lib.glsl", LIBRARY.replace("2.0", "nope"));
    let (mut client, response) = Client::launch(&project, json!({}));
    assert!(response["message"].as_str().unwrap().starts_with("lib.glsl:2:19: error"), "{response}");
    assert_eq!(client.request("next", json!({}))["success"], false);
}
