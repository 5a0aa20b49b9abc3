//! Writes glTF files.

use bytemuck::Pod;
use serde_json::{Value, json};

pub const U8: u32 = 5121;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

#[derive(Clone)]
pub struct Document {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Document {
    /// One node with one primitive, whose positions are accessor 0 and whose indices are accessor 1.
    pub fn new(positions: &[[f32; 3]], indices: &[u32]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut document = Self { json, buffer: Vec::new() };
        document.attribute("POSITION", positions, F32, "VEC3");
        document.primitive()["indices"] = document.accessor(indices, U32, "SCALAR").into();
        document
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values)});
        self.buffer.extend(bytemuck::cast_slice(values));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod>(&mut self, values: &[T], component: u32, kind: &str) -> usize {
        let view = self.view(values);
        let normalized = matches!(component, U8 | U16) && kind != "SCALAR";
        let count = values.len();
        let accessor = json!({"bufferView": view, "componentType": component, "type": kind, "count": count, "normalized": normalized});
        self.push("accessors", accessor)
    }

    pub fn attribute<T: Pod>(&mut self, name: &str, values: &[T], component: u32, kind: &str) -> usize {
        let accessor = self.accessor(values, component, kind);
        self.primitive()["attributes"][name] = accessor.into();
        accessor
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let (text, binary) = (json.len(), self.buffer.len());
        [
            b"glTF",
            &word(2)[..],
            &word(28 + text + binary),
            &word(text),
            b"JSON",
            &json,
            &word(binary),
            b"BIN\0",
            &self.buffer,
        ]
        .concat()
    }
}
