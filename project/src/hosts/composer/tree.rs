//! Composer's scene graph, and the order in which render layers draw it.

use glam::{EulerRot, Mat4, Quat, Vec3};
use reglow_config::Fault;
use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::{Object, Objects};

/// Prefabs within prefabs multiply, so a small file could ask for any number of nodes.
pub const MOST_NODES: usize = 100_000;
const MOST_LEVELS: usize = 256;

const NODE_KINDS: [&str; 5] = ["Node", "MeshNode", "PrefabInstance", "PerspectiveCamera", "OrthographicCamera"];

/// A node, once for each prefab instance that it is in.
pub struct Placed<'a> {
    pub object: Object<'a>,
    pub world: Mat4,
    is_visible: bool,
    /// The index after that of its last descendant.
    end: usize,
}

pub struct Tree<'a> {
    /// Depth first.
    pub nodes: Vec<Placed<'a>>,
    tagged_nodes: FxHashMap<&'a str, Vec<usize>>,
    tagged_layers: FxHashMap<&'a str, Vec<Object<'a>>>,
    /// How many more nodes and layers the passes may look at.
    budget: usize,
}

fn is_node(object: &Object) -> bool {
    NODE_KINDS.contains(&object.kind)
}

fn local_matrix(node: Object) -> Mat4 {
    let [x, y, z] = node.vector("rotation").unwrap_or_default().map(f32::to_radians);
    let scale = node.vector("scaling").or(node.vector("scale")).map_or(Vec3::ONE, Vec3::from);
    let translation = node.vector("translation").map_or(Vec3::ZERO, Vec3::from);
    Mat4::from_scale_rotation_translation(scale, Quat::from_euler(EulerRot::XYZ, x, y, z), translation)
}

impl<'a> Tree<'a> {
    pub fn new(objects: &Objects<'a>) -> Result<Self, Fault> {
        let children = objects.all.iter().flat_map(|object| objects.listed(**object, "children", &[]));
        let children = FxHashSet::from_iter(children.map(|child| child.index));
        let (tagged_nodes, tagged_layers) = Default::default();
        let mut tree = Self { nodes: Vec::new(), tagged_nodes, tagged_layers, budget: 100 * MOST_NODES };
        for root in objects.all.iter().filter(|object| is_node(object) && !children.contains(&object.index)) {
            tree.place(objects, *root, None, 0)?;
        }
        for layer in objects.of_kind("RenderLayer") {
            layer.texts("tags").into_iter().for_each(|tag| tree.tagged_layers.entry(tag).or_default().push(layer));
        }
        Ok(tree)
    }

    fn place(
        &mut self,
        objects: &Objects<'a>,
        object: Object<'a>,
        parent: Option<usize>,
        level: usize,
    ) -> Result<(), Fault> {
        if level > MOST_LEVELS {
            return Err(
                object.fault(&format!("contains itself, or lies deeper than the limit of {MOST_LEVELS} levels"))
            );
        }
        let index = self.nodes.len();
        if index == MOST_NODES {
            return Err(object.fault(&format!("takes the scene past the limit of {MOST_NODES} nodes")));
        }
        let (world, is_visible) =
            parent.map_or((Mat4::IDENTITY, true), |it| (self.nodes[it].world, self.nodes[it].is_visible));
        let is_visible = is_visible && !["visibility", "visible", "enabled"].iter().any(|name| object.is_off(name));
        self.nodes.push(Placed { object, world: world * local_matrix(object), is_visible, end: 0 });
        object.texts("tags").into_iter().for_each(|tag| self.tagged_nodes.entry(tag).or_default().push(index));

        // Newer files leave out the nodes that an instance has from its prefab.
        let nodes_of =
            |owner: Object<'a>| Vec::from_iter(objects.listed(*owner, "children", &[]).into_iter().filter(is_node));
        let (own, prefab) = (nodes_of(object), objects.at(*object, "template"));
        for child in prefab.filter(|_| own.is_empty()).map_or(own, nodes_of) {
            self.place(objects, child, Some(index), level + 1)?;
        }
        self.nodes[index].end = self.nodes.len();
        Ok(())
    }

    /// The indices of the mesh nodes that a layer draws, in order.
    pub fn drawn_by(&mut self, objects: &Objects<'a>, layer: Object<'a>, level: usize) -> Result<Vec<usize>, Fault> {
        let mut tags = layer.get("renderableTags").map(|tags| tags.entries()).unwrap_or_default();
        tags.sort_by_key(|(_, priority)| priority.0.number().unwrap_or(0.0) as i64);
        let (filter, is_exclusive) = (layer.texts("materialFilterTags"), !layer.is_off("materialFilterMode"));
        let (is_in_scene_order, mut drawn, mut seen) = (layer.is_on("sortOrder"), Vec::new(), FxHashSet::default());
        for (tag, _) in tags {
            for root in self.tagged_nodes.get(tag.as_str()).cloned().unwrap_or_default() {
                self.spend(self.nodes[root].end - root, layer)?;
                drawn.extend((root..self.nodes[root].end).filter(|&index| {
                    let Placed { object, is_visible, .. } = self.nodes[index];
                    let material = || objects.at(object.material_slot()?, "material");
                    let is_listed =
                        || material().is_some_and(|it| it.texts("tags").iter().any(|tag| filter.contains(tag)));
                    object.kind == "MeshNode" && is_visible && is_listed() != is_exclusive && seen.insert(index)
                }));
            }
            // Composer passes over nested layers where the scene graph gives the order.
            let nested = self.tagged_layers.get(tag.as_str()).filter(|_| !is_in_scene_order);
            for nested in nested.cloned().unwrap_or_default() {
                if level == MOST_LEVELS {
                    return Err(nested.fault("contains itself through its tags"));
                }
                let inner = self.drawn_by(objects, nested, level + 1)?;
                self.spend(inner.len() + 100, layer)?;
                drawn.extend(inner);
            }
        }
        if is_in_scene_order {
            drawn.sort_unstable();
        }
        Ok(drawn)
    }

    fn spend(&mut self, steps: usize, layer: Object) -> Result<(), Fault> {
        self.budget =
            self.budget.checked_sub(steps).ok_or_else(|| layer.fault("draws too many nodes through its tags"))?;
        Ok(())
    }
}
