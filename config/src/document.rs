//! A parsed file, with the text that its spans point into.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use reglow_protocol::{Diagnostic, File, FileName, Lines, Place};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use crate::{Fault, Read, SectionId, Span, Spanned, Value, Whole};

/// The newest version of the formats that this release reads.
const VERSION: u32 = 1;

pub type Version = Whole<1, VERSION>;

/// A file's name and text.
#[derive(Clone, Debug, Eq)]
pub struct Text {
    pub name: FileName,
    /// What the paths in it are relative to.
    pub folder: FileName,
    pub content: String,
    /// They are counted when a place is first asked for.
    lines: OnceLock<Lines>,
    /// Where each section is, if the file was parsed in sections.
    pub(crate) sections: FxHashMap<SectionId, Range<usize>>,
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.folder, &self.content, &self.sections)
            == (&other.name, &other.folder, &other.content, &other.sections)
    }
}

impl Text {
    pub fn new(name: FileName, content: String) -> Self {
        Self { folder: name.folder(), name, lines: OnceLock::new(), content, sections: FxHashMap::default() }
    }

    /// The bytes of `content` that a span covers. A span of a section that has been edited away covers none.
    pub fn range(&self, Span { section, start, end }: Span) -> Range<usize> {
        match self.sections.get(&section) {
            Some(section) => section.start + start..section.start + end,
            None if section == SectionId::default() => start..end,
            None => 0..0,
        }
    }

    pub fn place(&self, span: Span) -> Place {
        self.lines.get_or_init(|| Lines::new(&self.content)).place(&self.name, &self.content, self.range(span))
    }

    pub fn error(&self, fault: Fault) -> Diagnostic {
        Diagnostic::error(self.place(fault.span), fault.message)
    }

    pub fn warning(&self, fault: Fault) -> Diagnostic {
        Diagnostic::warning(self.place(fault.span), fault.message)
    }

    pub(crate) fn of(file: &File) -> Result<Self, Diagnostic> {
        // The parser would note an error for each byte of a binary file.
        if file.bytes.contains(&0) {
            return Err(Diagnostic::error(Place::file(&file.name), "this is not UTF-8 text"));
        }
        Ok(Self::new(file.name.clone(), file.text().into_owned()))
    }

    pub(crate) fn parse(&self) -> Result<Spanned<Value>, Fault> {
        Spanned::parse(&self.content, &Span::from)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Document<T> {
    pub text: Arc<Text>,
    pub value: T,
}

impl<T: Read> Document<T> {
    pub fn parse(file: &File) -> Result<Self, Diagnostic> {
        let text = Text::of(file)?;
        let value = text.parse().and_then(|root| check_version(&root).and_then(|()| T::read(&root)));
        Ok(Self { value: value.map_err(|fault| text.error(fault))?, text: Arc::new(text) })
    }
}

impl<T: Default> Default for Document<T> {
    fn default() -> Self {
        Self::implied(&FileName::default(), T::default())
    }
}

impl<T> Document<T> {
    /// A document that stands for `name`, which is no TOML file: a shader given on the command line, say.
    pub fn implied(name: &FileName, value: T) -> Self {
        let text = Text { folder: FileName::default(), ..Text::new(name.clone(), String::new()) };
        Self { text: Arc::new(text), value }
    }
}

/// This comes before anything else, since a newer file's keys would be reported as slips.
fn check_version(root: &Value) -> Result<(), Fault> {
    match root.get("version") {
        Some(&Spanned { span, value: Value::Integer(version) }) if version > VERSION.into() => {
            Err(span
                .fault(format!("this file has version {version}, and needs a newer Reglow; this one reads {VERSION}")))
        }
        _ => Ok(()),
    }
}

/// The JSON Schema of a [`Project`](crate::Project), [`Effect`](crate::Effect) or [`Mesh`](crate::Mesh) file, in
/// the draft that editors' TOML support understands.
pub fn schema<T: JsonSchema>() -> serde_json::Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().to_value()
}
