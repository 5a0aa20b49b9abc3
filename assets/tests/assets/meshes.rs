use glam::{Vec3, Vec4, Vec4Swizzles};
use reglow_assets::{Derive, MeshArrays, Shape};
use reglow_protocol::{Primitive, Semantic};

use crate::{SQUARE, assert_sound, corners, drawn};

fn square() -> MeshArrays {
    MeshArrays { positions: SQUARE.into(), indices: Some(vec![0, 1, 2, 0, 2, 3]), ..MeshArrays::default() }
}

fn primitive(arrays: MeshArrays, derive: Derive) -> Primitive {
    let mut model = arrays.model(derive).unwrap();
    assert_sound(&model);
    model.meshes.remove(0).primitives.remove(0)
}

#[test]
fn built_in_shapes_face_outwards_with_upright_textures() {
    for (name, depth) in [("quad", 0.0), ("cube", 1.0), ("sphere", 1.0)] {
        let model = Shape::from_name(name).unwrap().model();
        assert_sound(&model);
        let shape = &model.meshes[0].primitives[0];
        assert!(shape.bounds.max.abs_diff_eq(Vec3::new(1.0, 1.0, depth), 1e-5));
        let [positions, normals, tangents, uvs] =
            [Semantic::Position, Semantic::Normal, Semantic::Tangent, Semantic::TexCoord(0)].map(|of| drawn(shape, of));
        for first in (0..positions.len()).step_by(3) {
            let [a, b] = [1, 2].map(|corner| (positions[first + corner] - positions[first]).xyz());
            assert!(a.cross(b).dot(normals[first].xyz()) >= 0.0, "{name}");
            let (tangent, step) = (tangents[first], uvs[first + 1] - uvs[first]);
            let up = normals[first].xyz().cross(tangent.xyz()) * tangent.w;
            assert!(a.dot(tangent.xyz()) * step.x >= -1e-6 && a.dot(up) * step.y <= 1e-6, "{name}");
        }
    }
}

#[test]
fn missing_normals_are_flat_and_copy_only_the_vertices_of_a_crease() {
    let flat = primitive(square(), Derive::Normals);
    assert_eq!((flat.vertex_count, corners(&flat)), (4, vec![0, 1, 2, 0, 2, 3]));
    assert!(!flat.attributes.contains_key(&Semantic::Tangent));

    let positions = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let folded = primitive(MeshArrays { positions, ..square() }, Derive::Normals);
    let normals: Vec<_> = drawn(&folded, Semantic::Normal).into_iter().map(Vec4::truncate).collect();
    assert_eq!(normals, [[Vec3::Z; 3], [Vec3::X; 3]].concat());
    assert_eq!(drawn(&folded, Semantic::Position)[4].y, 1.0);
}

#[test]
fn tangents_follow_the_texture_and_its_mirroring() {
    for (uvs, tangent) in [
        (Some(vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]), [1.0, 0.0, 0.0, 1.0]),
        (Some(vec![[1.0, 1.0], [0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]), [-1.0, 0.0, 0.0, -1.0]),
        (None, [1.0, 0.0, 0.0, 1.0]),
    ] {
        let square = primitive(MeshArrays { uvs, ..square() }, Derive::NormalsAndTangents);
        assert_eq!(drawn(&square, Semantic::Tangent), [Vec4::from(tangent); 6]);
    }
}

#[test]
fn every_triangle_of_a_vast_fan_gets_its_tangent() {
    let positions: Vec<_> = (0..=20_000).map(|at| [at as f32 / 100.0, f32::from(at > 0), 0.0]).collect();
    let uvs = Some(positions.iter().map(|&[x, y, _]| [y, x]).collect());
    let indices = Some((1..20_000).flat_map(|at| [0, at + 1, at]).collect());
    let fan = primitive(MeshArrays { positions, uvs, indices, ..square() }, Derive::NormalsAndTangents);
    assert!(drawn(&fan, Semantic::Tangent).iter().all(|tangent| tangent.y > 0.9));
}

#[test]
fn corners_that_make_no_triangle_are_kept_for_other_topologies() {
    assert_eq!(corners(&primitive(MeshArrays { indices: None, ..square() }, Derive::NormalsAndTangents)), [0, 1, 2, 3]);
}

#[test]
fn a_wrong_list_is_named() {
    for (arrays, key, item) in [
        (MeshArrays::default(), "positions", None),
        (MeshArrays { uvs: Some(vec![[0.0; 2]; 3]), ..square() }, "uvs", None),
        (MeshArrays { indices: Some(vec![0, 1, 4]), ..square() }, "indices", Some(2)),
    ] {
        let error = arrays.model(Derive::NormalsAndTangents).unwrap_err();
        assert_eq!((error.key, error.item), (key, item));
    }
}
