//! A buffer's content as a table, read by the type that a shader declares for it.

use std::time::{Duration, Instant};

use reglow_debug::Value;

use crate::frame::player::Player;

/// Reading waits for the GPU, so the table of a moving scene is renewed only this often.
const INTERVAL: Duration = Duration::from_millis(300);

/// How much of a buffer is read at first, and at most. The amount grows as the user scrolls to its end.
const FIRST_BYTES: u64 = 32 << 10;
const MOST_BYTES: u64 = 4 << 20;

#[derive(Debug, PartialEq)]
pub struct Row {
    /// The member of the buffer that it belongs to, which is empty if the buffer is an array.
    pub member: String,
    pub index: Option<usize>,
    /// One for each column.
    pub cells: Vec<Value>,
}

pub struct BufferTable {
    pub name: String,
    /// The names of the members, if the rows are structs.
    pub columns: Vec<String>,
    /// The rows, or why there are none.
    pub rows: Result<Vec<Row>, String>,
    /// Whether the buffer goes on past the rows.
    pub is_cut: bool,
    bytes: u64,
    /// When it was last read, and whether that is out of date.
    read: Option<Instant>,
    pub is_stale: bool,
}

impl BufferTable {
    pub fn new(name: String) -> Self {
        Self {
            name,
            columns: Vec::new(),
            rows: Ok(Vec::new()),
            is_cut: false,
            bytes: FIRST_BYTES,
            read: None,
            is_stale: true,
        }
    }

    pub fn read_more(&mut self) {
        if self.is_cut && !self.is_stale && self.bytes < MOST_BYTES {
            (self.bytes, self.is_stale) = (self.bytes * 2, true);
        }
    }

    /// Reads the buffer again if that is due, and returns whether it was.
    pub fn renew(&mut self, player: &Player) -> bool {
        let is_early = player.is_moving() && self.read.is_some_and(|at| at.elapsed() < INTERVAL);
        if !self.is_stale || is_early || player.is_halfway() {
            return false;
        }
        self.is_cut = player.buffers().iter().any(|(name, bytes)| *name == self.name && *bytes > self.bytes);
        let value =
            player.buffer_type(&self.name).and_then(|ty| Ok(ty.read(&player.read_buffer(&self.name, self.bytes)?)));
        (self.columns, self.rows) = match value {
            Ok(value) => {
                let (columns, rows) = tabulate(value);
                (columns, Ok(rows))
            }
            Err(error) => (Vec::new(), Err(error.to_string())),
        };
        (self.read, self.is_stale) = (Some(Instant::now()), false);
        true
    }
}

/// Each item of an array is a row, and so is each other member of the buffer.
fn tabulate(value: Value) -> (Vec<String>, Vec<Row>) {
    const LONGEST_VECTOR: usize = 4;
    let members = match value {
        Value::Struct(members) => members,
        value => vec![(String::new(), value)],
    };
    let (mut columns, mut rows) = (Vec::new(), Vec::new());
    for (member, value) in members {
        match value {
            Value::List(items)
                if member.is_empty() || items.len() > LONGEST_VECTOR || matches!(items[..], [Value::Struct(_), ..]) =>
            {
                for (index, item) in items.into_iter().enumerate() {
                    let cells = match item {
                        Value::Struct(parts) => {
                            let (names, cells) = parts.into_iter().unzip();
                            columns = names;
                            cells
                        }
                        item => vec![item],
                    };
                    rows.push(Row { member: member.clone(), index: Some(index), cells });
                }
            }
            value => rows.push(Row { member, index: None, cells: vec![value] }),
        }
    }
    (columns, rows)
}

#[cfg(test)]
mod tests {
    use super::Value::{Float, Int, List, Struct};
    use super::*;

    #[test]
    fn an_array_of_structs_has_a_column_for_each_member() {
        let cell = |mass| Struct(vec![("mass".into(), Float(mass)), ("id".into(), Int(7))]);
        let (columns, rows) =
            tabulate(Struct(vec![("count".into(), Int(2)), ("cells".into(), List(vec![cell(0.5), cell(2.0)]))]));
        assert_eq!(columns, ["mass", "id"]);
        assert_eq!(rows[0], Row { member: "count".into(), index: None, cells: vec![Int(2)] });
        assert_eq!(rows[2], Row { member: "cells".into(), index: Some(1), cells: vec![Float(2.0), Int(7)] });
    }
}
