//! `reglow debug`, assertions, and `render`'s `--show` and `--dump`.

mod assertions;
mod draws;
mod faults;
mod painting;
mod steps;

use serde_json::Value;

use crate::harness::*;

/// The JSON of `reglow debug`, for a picture of 64×64 pixels.
struct Traced(Value);

impl Traced {
    #[track_caller]
    fn of(project: &Project, arguments: &[&str]) -> Self {
        let output = project.succeed(&[&["debug", "--json", "--size", "64x64"], arguments].concat());
        Self(serde_json::from_str(&output).unwrap())
    }

    /// A shader alone, at the pixel whose centre is at X = 10.5.
    #[track_caller]
    fn shader(name: &str, source: &str) -> Self {
        Self::of(&Project::new(&[(name, source)]), &[name, "--pixel", "10,20"])
    }

    fn steps(&self) -> &[Value] {
        self.0["steps"].as_array().unwrap()
    }

    /// Every value of a name, as a JSON list.
    fn values(&self, name: &str) -> Value {
        self.steps().iter().filter(|step| step["name"] == name).map(|step| step["value"].clone()).collect()
    }

    /// Each step as `line function name`.
    fn outline(&self) -> Vec<String> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let outline = |step: &Value| format!("{} {} {}", step["line"], text(&step["function"]), text(&step["name"]));
        self.steps().iter().map(outline).collect()
    }
}

/// The message of a call that must fail.
#[track_caller]
fn refusal(project: &Project, arguments: &[&str]) -> String {
    let output = project.run(&[arguments, &["--size", "64x64"]].concat());
    assert_eq!(output.code, 1, "{}", output.stdout);
    output.stderr
}
