//! Kinds of draw. The draws of one kind differ only in their place and in numbers that a frame fills in, so that ten
//! thousand nodes with one effect need one pipeline and one set of bind groups.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use reglow_protocol::{Effect, EffectId, ModelId, Part, ProgramId, Source};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DrawGeometry {
    /// A model, one of its meshes, and one of that mesh's primitives.
    pub primitive: Option<(ModelId, usize, usize)>,
    /// The number of vertices, if there is no primitive.
    pub vertices: u32,
    pub instances: u32,
    /// The model's node, if it has instances.
    pub instanced_node: Option<usize>,
    /// The first of that node's instances and the one after the last, if one draw has them all.
    pub placed_instances: Option<[u32; 2]>,
    pub dispatch: Option<[u32; 3]>,
    pub joints: usize,
    /// Whether it is drawn unmirrored at some time, and whether mirrored.
    pub handedness: [bool; 2],
    /// Whether this draws only the solid parts of a blended material, so that they hide what is behind them.
    pub is_solid_part: bool,
}

/// `E` is a reference while draws are being sorted into kinds.
#[derive(Clone)]
pub struct DrawKind<E = Effect> {
    pub program: ProgramId,
    /// For each stage, the effect of one of the draws. The others' differ from it in their names and numbers.
    pub effects: [E; 2],
    pub geometry: DrawGeometry,
}

impl DrawKind {
    /// The effect that gives the render state, and that messages name.
    pub fn effect(&self) -> &Effect {
        &self.effects[1]
    }
}

impl DrawKind<&Effect> {
    pub fn to_kept(&self) -> DrawKind {
        DrawKind {
            program: self.program.clone(),
            effects: self.effects.map(Effect::clone),
            geometry: self.geometry.clone(),
        }
    }
}

impl<E: Borrow<Effect>> PartialEq for DrawKind<E> {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(|kind| kind.effects.each_ref().map(|effect| -> &Effect { effect.borrow() }));
        let is_one_effect = std::ptr::eq(ours[0], ours[1]) && std::ptr::eq(theirs[0], theirs[1]);
        (&self.program, &self.geometry) == (&other.program, &other.geometry)
            && are_alike(ours[1], theirs[1])
            && (is_one_effect || are_alike(ours[0], theirs[0]))
    }
}

impl<E: Borrow<Effect>> Eq for DrawKind<E> {}

impl<E: Borrow<Effect>> Hash for DrawKind<E> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.program, &self.geometry).hash(hasher);
        for effect in &self.effects {
            let Effect { state, bindings, .. } = effect.borrow();
            (state.map(|state| state.scissor), &bindings.textures, &bindings.buffers).hash(hasher);
            for part in bindings.uniforms.values().flatten() {
                if let Source::Param { name, .. } = &part.source {
                    name.hash(hasher);
                }
            }
        }
    }
}

/// Whether two effects differ at most in their owner, their label and the numbers that the files give their uniforms.
fn are_alike(a: &Effect, b: &Effect) -> bool {
    let same_role = match (&a.id, &b.id) {
        (EffectId::Material(_, a), EffectId::Material(_, b)) => a == b,
        (a, b) => discriminant(a) == discriminant(b),
    };
    let same_part = |(a, b): (&Part, &Part)| match (&a.source, &b.source) {
        (Source::Value(_), Source::Value(_)) => (a.start, a.count) == (b.start, b.count),
        _ => a == b,
    };
    let (ours, theirs) = (&a.bindings, &b.bindings);
    same_role
        && a.state == b.state
        && (&ours.textures, &ours.buffers, &ours.samplers) == (&theirs.textures, &theirs.buffers, &theirs.samplers)
        && (&ours.attributes, &ours.indirect) == (&theirs.attributes, &theirs.indirect)
        && ours.uniforms.len() == theirs.uniforms.len()
        && ours
            .uniforms
            .iter()
            .zip(&theirs.uniforms)
            .all(|((name, a), (other, b))| name == other && a.len() == b.len() && a.iter().zip(b).all(same_part))
}
