//! The hierarchy, and what its nodes carry.

use glam::{Mat4, Quat, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use gltf::json::validation::Checked::{Invalid, Valid};
use reglow_protocol::{Lens, Light, LightKind, Mesh, ModelCamera, ModelNode, Semantic, Skin, Transform};

use super::accessor::Reader;
use super::fault::{Checked, Fault, Within, each, item};
use super::instancing::{self, rotation};
use super::schema::{self, Document, Kind};
use crate::mesh;

pub struct Tree {
    pub nodes: Vec<ModelNode>,
    pub skins: Vec<Skin>,
    /// For each of the document's nodes, its index in `nodes`.
    pub places: Vec<usize>,
}

pub fn read(reader: &Reader, meshes: &[Mesh]) -> Checked<Tree> {
    let document = reader.document;
    let roots = scene_roots(document)?;
    let (order, parents) = depth_first(document, roots.unwrap_or_default())?;
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &index)| places[index] = place);
    let skins = each("skins", &document.skins, |source| skin(reader, source, &places))?;
    let needs: Vec<_> = document.meshes.iter().zip(meshes).map(|(source, mesh)| Needs::new(source, mesh)).collect();

    let mut shown = vec![roots.is_none(); order.len()];
    roots.into_iter().flatten().for_each(|&root| shown[root] = true);
    let mut nodes = Vec::with_capacity(order.len());
    for index in order {
        shown[index] |= parents[index].is_some_and(|parent| shown[parent]);
        let mut node = node(reader, &document.nodes[index], &needs, &skins).within("nodes", index)?;
        node.parent = parents[index].map(|parent| places[parent]);
        if !shown[index] {
            (node.mesh, node.camera, node.light) = (None, None, None);
        }
        nodes.push(node);
    }
    if nodes.is_empty() {
        // A library of meshes is better shown than left blank.
        let alone = |mesh| node(reader, &schema::Node { mesh: Some(mesh), ..Default::default() }, &needs, &skins);
        nodes = (0..meshes.len()).map(alone).collect::<Checked<_>>()?;
    }
    Ok(Tree { nodes, skins, places })
}

/// `None` if there are no scenes.
fn scene_roots<'a>(document: &'a Document) -> Checked<Option<&'a [usize]>> {
    each("scenes", &document.scenes, |scene| {
        scene.nodes.iter().try_for_each(|&root| item(&document.nodes, root, "node").map(drop))
    })?;
    if document.scenes.is_empty() {
        return Ok(None);
    }
    Ok(Some(&item(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes))
}

/// Every node, parents before children and the trees under `first` before the rest; and each node's parent.
fn depth_first(document: &Document, first: &[usize]) -> Checked<(Vec<usize>, Vec<Option<usize>>)> {
    let nodes = &document.nodes;
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            item(nodes, child, "node").within("nodes", index)?;
            if let Some(other) = parents[child].replace(index).filter(|&other| other != index) {
                let message =
                    format!("node {child} is already a child of node {other}: nodes must form trees, with no cycle");
                return Err(Fault::new(message)).within("nodes", index);
            }
        }
    }

    let mut stack: Vec<_> =
        first.iter().copied().chain(0..nodes.len()).filter(|&root| parents[root].is_none()).collect();
    stack.reverse();
    let (mut order, mut seen) = (Vec::with_capacity(nodes.len()), vec![false; nodes.len()]);
    while let Some(index) = stack.pop() {
        if !std::mem::replace(&mut seen[index], true) {
            order.push(index);
            stack.extend(nodes[index].children.iter().rev());
        }
    }
    // What no root reaches is in a cycle or hangs from one, and going up far enough ends inside it.
    if let Some(unreached) = seen.iter().position(|seen| !seen) {
        let inside = std::iter::successors(Some(unreached), |&index| parents[index]).nth(nodes.len());
        return Err(Fault::new("it is its own ancestor: the nodes form a cycle"))
            .within("nodes", inside.unwrap_or(unreached));
    }
    Ok((order, parents))
}

fn skin(reader: &Reader, source: &gltf::json::Skin, places: &[usize]) -> Checked<Skin> {
    let count = source.joints.len();
    let matrices = match source.inverse_bind_matrices {
        Some(accessor) => reader.values(accessor.value(), Kind::Mat4, "inverse bind matrices")?,
        None => vec![Mat4::IDENTITY; count],
    };
    if matrices.len() < count {
        return Err(Fault::new(format!("it has {} inverse bind matrices for {count} joints", matrices.len())));
    }
    let joints =
        source.joints.iter().zip(matrices).map(|(node, matrix)| Ok((*item(places, node.value(), "node")?, matrix)));
    Ok(Skin { joints: joints.collect::<Checked<_>>()? })
}

/// What a mesh asks of each node that draws it.
struct Needs {
    targets: usize,
    /// The greatest joint that has any weight. Exporters leave anything in the unweighted ones.
    last_joint: Option<usize>,
}

impl Needs {
    fn new(source: &schema::Mesh, mesh: &Mesh) -> Self {
        let of_set = |primitive, set| {
            let joints = mesh::values::<f32>(primitive, Semantic::Joints(set))?;
            let weights = mesh::values::<f32>(primitive, Semantic::Weights(set))?;
            let weighted =
                joints.iter().zip(&*weights).map(|(&joint, &weight)| if weight == 0.0 { 0.0 } else { joint });
            Some(weighted.fold(0.0, f32::max) as usize)
        };
        let sets = mesh.primitives.iter().flat_map(|primitive| (0..).map_while(move |set| of_set(primitive, set)));
        let targets = source.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        Self { targets, last_joint: sets.max() }
    }
}

fn node(reader: &Reader, source: &schema::Node, needs: &[Needs], skins: &[Skin]) -> Checked<ModelNode> {
    let document = reader.document;
    let lights = &document.extensions.punctual.lights;
    let mut node = ModelNode {
        name: source.name.clone().unwrap_or_default(),
        transform: Transform {
            translation: source.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: source.rotation.map_or(Quat::IDENTITY, rotation),
            scale: source.scale.map_or(Vec3::ONE, Vec3::from),
        },
        matrix: source.matrix.as_ref().map(Mat4::from_cols_array).filter(|matrix| *matrix != Mat4::IDENTITY),
        camera: source.camera.map(|index| item(&document.cameras, index, "camera")).transpose()?.and_then(camera),
        light: source
            .extensions
            .punctual
            .as_ref()
            .map(|used| item(lights, used.light, "light").and_then(light))
            .transpose()?,
        is_hidden: source.extensions.visibility.visible == Some(false),
        ..ModelNode::default()
    };
    let skin = source.skin.map(|index| item(skins, index, "skin")).transpose()?;
    let Some(mesh) = source.mesh else { return Ok(node) };
    let needs = item(needs, mesh, "mesh")?;
    if let Some((skin, last_joint)) = skin.zip(needs.last_joint) {
        item(&skin.joints, last_joint, "its mesh's joint")?;
        node.skin = source.skin;
    }
    reader.budget.spend(needs.targets, 4)?;
    let weights = source.weights.as_ref().or(document.meshes[mesh].weights.as_ref());
    node.weights = weights.into_iter().flatten().copied().chain(std::iter::repeat(0.0)).take(needs.targets).collect();
    node.mesh = source.mesh;
    instancing::read(reader, &source.extensions.instancing.attributes, &mut node)?;
    Ok(node)
}

fn camera(source: &gltf::json::Camera) -> Option<ModelCamera> {
    let (lens, near, far) = match (&source.perspective, &source.orthographic) {
        (Some(lens), _) => (Lens::Perspective { fov: lens.yfov.to_degrees() }, lens.znear, lens.zfar),
        (_, Some(lens)) => (Lens::Orthographic { height: 2.0 * lens.ymag }, lens.znear, Some(lens.zfar)),
        _ => return None,
    };
    Some(ModelCamera { lens, near, far })
}

fn light(source: &punctual::Light) -> Checked<Light> {
    let cone = source.spot.as_ref().map(|spot| (spot.inner_cone_angle, spot.outer_cone_angle));
    let (inner, outer) = cone.unwrap_or((0.0, std::f32::consts::FRAC_PI_4));
    let kind = match source.type_ {
        Valid(punctual::Type::Directional) => LightKind::Directional,
        Valid(punctual::Type::Point) => LightKind::Point,
        Valid(punctual::Type::Spot) => LightKind::Spot { inner, outer },
        Invalid => return Err(Fault::new("its light is not directional, point or spot")),
    };
    Ok(Light { kind, color: Vec3::from(source.color) * source.intensity, range: source.range })
}
