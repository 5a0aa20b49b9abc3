//! What `inspect` has found, in one form for both people and programs.

use std::fmt;

use serde_json::Value;

#[derive(Default)]
pub struct Sheet {
    facts: Vec<(&'static str, Value)>,
    tables: Vec<Table>,
}

struct Table {
    name: &'static str,
    /// The keys of its rows that people are shown, in order.
    columns: &'static [&'static str],
    rows: Vec<Value>,
}

impl Sheet {
    pub fn fact(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.facts.push((name, value.into()));
        self
    }

    pub fn table(
        mut self,
        name: &'static str,
        columns: &'static [&'static str],
        rows: impl IntoIterator<Item = Value>,
    ) -> Self {
        self.tables.push(Table { name, columns, rows: rows.into_iter().collect() });
        self
    }
}

impl From<&Sheet> for Value {
    fn from(sheet: &Sheet) -> Self {
        let tables = sheet.tables.iter().map(|table| (table.name, table.rows.clone().into()));
        sheet.facts.iter().cloned().chain(tables).collect()
    }
}

impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut facts = Vec::new();
        for (name, value) in self.facts.iter().filter(|(_, value)| !cell(value).is_empty()) {
            match value {
                Value::Object(parts) => {
                    let names = std::iter::once(*name).chain(std::iter::repeat(""));
                    let shown = |value: &Value| if value.is_null() { "none".into() } else { cell(value) };
                    facts.extend(
                        names
                            .zip(parts)
                            .map(|(name, (key, value))| vec![name.into(), format!("{key} = {}", shown(value))]),
                    );
                }
                _ => facts.push(vec![name.replace('_', " "), cell(value)]),
            }
        }
        align(f, "", &facts)?;
        for Table { name, columns, rows } in self.tables.iter().filter(|table| !table.rows.is_empty()) {
            let columns =
                Vec::from_iter(columns.iter().filter(|key| rows.iter().any(|row| !cell(&row[key]).is_empty())));
            let header: Vec<_> = columns.iter().map(|key| key.replace('_', " ").to_uppercase()).collect();
            let rows = rows.iter().map(|row| columns.iter().map(|key| cell(&row[key])).collect());
            writeln!(f, "\n{name}")?;
            align(f, "  ", &Vec::from_iter(std::iter::once(header).chain(rows)))?;
        }
        Ok(())
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace(['\n', '\t'], " "),
        // Most were 32-bit floats, whose longer forms are noise.
        Value::Number(number) if number.is_f64() => (number.as_f64().unwrap_or_default() as f32).to_string(),
        Value::Array(items) => Vec::from_iter(items.iter().map(cell)).join(", "),
        Value::Object(parts) if parts.is_empty() => String::new(),
        Value::Object(parts) => {
            format!(
                "{{ {} }}",
                Vec::from_iter(parts.iter().map(|(key, value)| format!("{key} = {}", cell(value)))).join(", ")
            )
        }
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}

fn align(f: &mut fmt::Formatter<'_>, indent: &str, rows: &[Vec<String>]) -> fmt::Result {
    // One long name should not push every other row's columns off the screen.
    const WIDEST: usize = 48;
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count().min(WIDEST)).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows.first().map_or(0, Vec::len)).map(width));
    rows.iter().try_for_each(|row| {
        let line = String::from_iter(row.iter().zip(&widths).map(|(text, width)| format!("{text:width$}  ")));
        writeln!(f, "{indent}{}", line.trim_end())
    })
}
