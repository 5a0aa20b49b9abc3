//! `reglow set`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail};
use reglow_protocol::net::{Address, Interest, connect};
use reglow_protocol::{Knob, Numbers, Request, Snapshot, Source};

use crate::args::{Socket, WrongCall};
use crate::print::count;

#[derive(clap::Args)]
pub struct Args {
    /// A parameter, a uniform, or EFFECT:UNIFORM for one node's or pass's alone
    name: String,
    /// Numbers (0.5, or 1 0.5 0, or "[1, 0.5, 0]"), true, false, or a colour ("#ff8000")
    #[arg(required_unless_present = "reset", allow_negative_numbers = true)]
    value: Vec<String>,
    /// Returns to the value in the file
    #[arg(long, conflicts_with = "value")]
    reset: bool,
    /// The project, as given to `watch` or `daemon`
    #[arg(long, value_name = "PATH", default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    socket: Socket,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let numbers = (!args.reset).then(|| parse(&args.value.join(" "))).transpose().map_err(WrongCall)?;
    let mut addresses = vec![args.socket.address(&args.project)];
    if let (None, Ok(folder)) = (&args.socket.socket, args.project.canonicalize()) {
        let others = Address::announced(|other| other.canonicalize().is_ok_and(|other| other == folder));
        addresses.extend(Vec::from_iter(others.into_iter().filter(|other| *other != addresses[0])));
    }
    let mut failure = anyhow!("no `reglow watch` or `reglow daemon` is running for {}", args.project.display());
    let mut is_set = false;
    for address in &addresses {
        match set(address, &args.name, &numbers) {
            Ok(was_there) => is_set |= was_there,
            Err(error) => failure = error,
        }
    }
    if is_set { Ok(ExitCode::SUCCESS) } else { Err(failure) }
}

/// Returns whether a daemon was there.
fn set(address: &Address, name: &str, numbers: &Option<Numbers>) -> anyhow::Result<bool> {
    let (requests, mut snapshots) = match connect(address, Interest::Shaders) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => return Ok(false),
        result => result.with_context(|| format!("cannot connect to {address}"))?,
    };
    let snapshot = snapshots.next_snapshot()?;
    let knobs = find(&snapshot, name)?;
    let given = numbers.as_ref().map(Vec::len);
    if let Some((given, wanted)) = given.zip(knobs.values().find(|&&wanted| Some(wanted) != given)) {
        bail!("`{name}` takes {}, not {given}", count(*wanted, "number"));
    }
    requests.send(&Request::SetAll(knobs.into_keys().collect(), numbers.clone()));
    requests.flush();
    Ok(true)
}

/// The knobs of a name, each with how many numbers it takes.
fn find(snapshot: &Snapshot, name: &str) -> anyhow::Result<BTreeMap<Knob, usize>> {
    let params = &snapshot.scene.params;
    if let Some(param) = params.get(name) {
        return Ok([(Knob::Param(name.into()), param.value.len())].into());
    }
    let (label, wanted) = name.rsplit_once(':').map_or((None, name), |(label, uniform)| (Some(label), uniform));
    let mut knobs = BTreeMap::new();
    for effect in snapshot.scene.effects().filter(|effect| label.is_none_or(|label| effect.label == label)) {
        let stages = snapshot.programs.get(&effect.program).into_iter().flat_map(|program| program.stages());
        for uniform in stages.flat_map(|stage| stage.uniforms()) {
            let is_named = uniform.name == wanted || uniform.name.split_once('.').is_some_and(|(_, it)| it == wanted);
            if is_named && !matches!(uniform.default, Some(Source::Builtin(_))) {
                let knob = Knob::Uniform { effect: effect.id.clone(), name: uniform.name.clone() };
                knobs.insert(knob, uniform.count() as usize);
            }
        }
    }
    if knobs.is_empty() {
        let known = Vec::from_iter(params.keys().map(String::as_str)).join(", ");
        let known = if known.is_empty() { known } else { format!("; its parameters are {known}") };
        bail!("the scene has no parameter or settable uniform `{name}`{known}");
    }
    Ok(knobs)
}

fn parse(text: &str) -> anyhow::Result<Numbers> {
    if let Some(digits) = text.strip_prefix('#') {
        let channel = |at: usize| Some(f64::from(u8::from_str_radix(digits.get(at..at + 2)?, 16).ok()?) / 255.0);
        let channels = (0..digits.len()).step_by(2).map(channel).collect::<Option<Numbers>>();
        return channels
            .filter(|it| matches!(it.len(), 3 | 4))
            .with_context(|| format!("`{text}` is not #rrggbb or #rrggbbaa"));
    }
    let number = |word: &str| match word {
        "true" => Ok(1.0),
        "false" => Ok(0.0),
        _ => word.parse().ok().filter(|it: &f64| it.is_finite()).with_context(|| format!("`{word}` is not a number")),
    };
    text.split([' ', ',', '[', ']']).filter(|word| !word.is_empty()).map(number).collect()
}
