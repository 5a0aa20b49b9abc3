//! From what the user has opened to the plan for a scene.

use reglow_graph::Pending;
use reglow_protocol::{Outcome, SoundSource};

use super::outcome::{missing_files, quietly};
use super::plan::Plan;
use super::{folder, hosted, loose};
use crate::files::{FileKind, image_id, of_kind};
use crate::input::{Input, Scope, Subject};
use crate::keys::folder::Latest;
use crate::keys::program::ProgramKey;
use crate::keys::{Context, Key};

pub fn plan(input: &Input, scope: &Scope, context: &Context) -> Result<Outcome<Plan>, Pending> {
    let devices = input.options.devices;
    let mut plan = match (scope, input.subject(context)) {
        (Scope::Files(files), _) => {
            let compiled = loose::check(context, &folder::check_users(context, files)?);
            let (compiled, checked) = compiled.into_iter().partition(ProgramKey::has_effect_file);
            Plan { compiled, checked, ..Plan::default() }
        }
        (_, Subject::Project(file)) => {
            let Some(document) = Key::Project(file.clone()).need(context)? else {
                return Ok(Outcome { value: None, diagnostics: missing_files(context, &[file]) });
            };
            Plan { files: vec![file], ..hosted::plan_project(context, document)? }
        }
        (_, Subject::Loose(files)) => loose::plan(context, &files, devices)?,
        (_, Subject::Folder) => {
            let Some(latest) = Key::Latest.need::<Latest>(context)? else { return Ok(quietly(None)) };
            let others = loose::check(context, &latest.all);
            let mut plan = loose::plan(context, &latest.shown, devices)?;
            plan.checked.extend(others);
            plan
        }
    };
    let file = of_kind(&plan.files, &[FileKind::Sound]).first().map(|file| SoundSource::File(image_id(file)));
    plan.sound = devices.microphone.then_some(SoundSource::Microphone).or(file);
    plan.devices = devices;
    hosted::check_parts(context, &mut plan)?;
    Ok(quietly(Some(plan)))
}
