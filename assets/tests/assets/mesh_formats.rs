use glam::{Vec2, Vec3, Vec4};
use reglow_assets::{Derive, ImageSource, ImportedModel, read_model};
use reglow_protocol::{Factor, FileName, MemoryFiles, Outcome, Semantic, Slot, Topology};

use crate::{SQUARE, assert_sound, drawn, file, samples};

const TRIANGLES: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];
pub const OBJ: &str = "\u{feff}mtllib my lib.mtl\r\no Lid\r\nv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nvt 0 0.25\r\nvn 0 0 1\r\n\
                   usemtl Wood\r\nf 1/1/1 2/1/1 3/1/1\r\nusemtl Glass\r\nf -3 -2 -1\r\no Wire\r\nl 1 2\r\n";
pub const MTL: &str = "newmtl Wood\nKd 0 0 0\nNs 250\nmap_Kd -s 2 4 1 -clamp on C:\\art\\old oak.png\nmap_Bump -bm 0.5 n.png\n\
                   newmtl Glass\nKd 1 0.5 0\nd 0.25\nbump heights.png\n";
const PLY: &str = "ply\r\nformat ascii 1.0\r\nelement vertex 1\r\nproperty double x\r\nproperty double y\r\nproperty double z\r\n\
                   property uchar red\r\nproperty uchar green\r\nproperty uchar blue\r\nend_header\r\n1 2 3 255 188 0\r\n";
const FACET: &str =
    "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1e0 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n";

pub fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Outcome<ImportedModel> {
    let files = MemoryFiles::from_iter([("my lib.mtl", MTL), ("old oak.png", "")]);
    read_model(&file(name, bytes), &files, &Derive::Normals.into())
}

pub fn one_of_each() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("m.obj", samples::obj(&SQUARE, &TRIANGLES)),
        ("m.ply", samples::ply(&SQUARE, &TRIANGLES)),
        ("M.STL", samples::stl(&SQUARE, &TRIANGLES)),
        ("m.obj", OBJ.into()),
        ("m.ply", PLY.into()),
        ("m.stl", FACET.into()),
    ]
}

#[test]
fn each_format_gives_the_same_square() {
    for (name, bytes) in one_of_each().into_iter().take(3) {
        let model = read(name, bytes).value.unwrap().model;
        assert_sound(&model);
        let (primitive, corners) = (&model.meshes[0].primitives[0], TRIANGLES.as_flattened().iter());
        let corners = Vec::from_iter(corners.map(|&vertex| Vec3::from(SQUARE[vertex as usize]).extend(1.0)));
        assert_eq!(drawn(primitive, Semantic::Position), corners, "{name}");
        assert_eq!(drawn(primitive, Semantic::Normal), [Vec3::Z.extend(1.0); 6], "{name}");
    }
}

#[test]
fn normals_are_left_to_the_material_unless_they_are_asked_for() {
    let file = file("m.obj", samples::obj(&SQUARE, &TRIANGLES));
    let model = read_model(&file, &MemoryFiles::default(), &Derive::ForMaterial.into()).value.unwrap().model;
    assert_eq!(Vec::from_iter(model.meshes[0].primitives[0].attributes.keys()), [&Semantic::Position]);
}

#[test]
fn a_concave_face_keeps_its_area_from_any_corner_and_side() {
    let outline = "v 0 0 0\nv 3 0 0\nv 3 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n";
    for (first, step) in (0..6).flat_map(|first| [(first, 1), (first, 5)]) {
        let face = String::from_iter((0..6).map(|corner| format!(" {}", (first + corner * step) % 6 + 1)));
        let model = read("m.obj", format!("{outline}f{face}\n")).value.unwrap().model;
        let corners = drawn(&model.meshes[0].primitives[0], Semantic::Position);
        let area =
            corners.as_chunks().0.iter().map(|&[a, b, c]| (b - a).truncate().cross((c - a).truncate()).length() / 2.0);
        assert_eq!(area.sum::<f32>(), 5.0, "{face}");
    }
}

#[test]
fn an_obj_has_its_objects_materials_and_maps() {
    let Outcome { value, diagnostics } = read("m.obj", OBJ);
    let ImportedModel { model, images, .. } = value.unwrap();
    let parts = model
        .meshes
        .iter()
        .map(|mesh| (&*mesh.name, Vec::from_iter(mesh.primitives.iter().map(|it| (it.material, it.topology)))));
    let faces = vec![(0, Topology::TriangleList), (1, Topology::TriangleList)];
    assert_eq!(Vec::from_iter(parts), [("Lid", faces), ("Wire", vec![(1, Topology::LineList)])]);
    assert_eq!(drawn(&model.meshes[0].primitives[0], Semantic::TexCoord(0))[0].y, 0.75);

    let [wood, glass] = &model.materials[..] else { panic!("{:?}", model.materials) };
    assert_eq!(
        [Factor::BaseColorFactor, Factor::RoughnessFactor, Factor::NormalScale].map(|it| wood.factor(it)[0]),
        [1.0, 0.5, 0.5]
    );
    // The file's (0.5, 0.25) becomes (1, 1), which is the top right corner.
    assert_eq!(wood.textures[&Slot::BaseColor].uv_transform.transform_point2(Vec2::new(0.5, 0.75)), Vec2::X);
    assert!(glass.is_blended() && glass.factor(Factor::BaseColorFactor) == [1.0, 0.5, 0.0, 0.25]);
    let files = ["old oak.png", "n.png"].map(|name| ImageSource::File(FileName::new(name)));
    assert_eq!(Vec::from_iter(images.into_iter().map(|image| image.source)), files);
    assert_eq!(
        Vec::from_iter(diagnostics.iter().map(|it| &*it.message)),
        ["the material `Glass` is drawn without its bump"]
    );
}

#[test]
fn a_missing_library_costs_only_the_materials() {
    let outcome = read("m.obj", OBJ.replace("my lib", "absent"));
    assert!(!outcome.has_errors() && outcome.diagnostics[0].message.contains("absent.mtl"));
    assert_sound(&outcome.value.unwrap().model);
}

#[test]
fn a_ply_without_faces_is_a_cloud_with_linear_colours() {
    let model = read("m.ply", PLY).value.unwrap().model;
    let primitive = &model.meshes[0].primitives[0];
    assert_eq!(primitive.topology, Topology::PointList);
    assert!(drawn(primitive, Semantic::Color(0))[0].abs_diff_eq(Vec4::new(1.0, 0.5, 0.0, 1.0), 0.005));
}

#[test]
fn every_solid_of_an_stl_is_read() {
    let model = read("m.stl", FACET.repeat(2)).value.unwrap().model;
    assert_eq!(model.meshes[0].primitives[0].vertex_count, 6);
}

#[test]
fn each_refusal_has_its_cause_and_line() {
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() - 3].to_vec();
    for (name, bytes, line, cause) in [
        ("m.obj", "v 0 0 0\n\nv 1 x 0\nv 0 0 0\n".into(), 3, "a position needs three numbers"),
        ("m.obj", "v 0 0 0\nf 1 2 3\n".into(), 1, "names a position that the file lacks"),
        ("m.obj", Vec::new(), 1, "no faces"),
        ("m.ply", samples::ply(&SQUARE, &[[0, 1, 4]]), 1, "face 0 has the vertex 4, but there are 4"),
        ("m.ply", cut(samples::ply(&SQUARE, &TRIANGLES)), 1, "ends too soon"),
        ("m.ply", PLY.replace("vertex 1", "vertex 9999999999").into(), 1, "too short"),
        ("m.ply", PLY.replace("1 2 3", "1 two 3").into(), 11, "cannot read this PLY file"),
        ("m.stl", cut(samples::stl(&SQUARE, &TRIANGLES)), 1, "it has 1 of its 2 triangles"),
        ("m.stl", FACET.replace("1e0", "?").into(), 5, "a vertex needs three numbers"),
        ("m.stl", FACET.replace("endsolid", "").into(), 8, "ends before its `endsolid`"),
        ("m.fbx", Vec::new(), 1, "export the model as glTF"),
        ("m.blend", Vec::new(), 1, "export the model as glTF"),
    ] {
        let Outcome { value: None, diagnostics } = read(name, bytes) else { panic!("{cause}") };
        assert!(diagnostics[0].message.contains(cause) && diagnostics[0].place.line == line, "{diagnostics:?}");
    }
}

#[test]
fn an_obj_may_have_comments_continued_lines_and_short_colours() {
    let obj =
        "# from C:\\\nmtllib a.mtl\nv 0 0 0 # first\nv 1 0 \\\r\n 0\nv 0 1 0\nusemtl Material #25\nf 1 2 3 # all\n";
    let files = MemoryFiles::from_iter([("a.mtl", "newmtl Material #25\nKa\nKd 0.5 # grey\nKs 1 1\nmap_Ka \n")]);
    let read = |text: &str| read_model(&file("m.obj", text), &files, &Derive::Normals.into());
    let Outcome { value, diagnostics } = read(obj);
    let model = value.unwrap().model;
    let material = &model.materials[model.meshes[0].primitives[0].material];
    assert_eq!((material.factor(Factor::BaseColorFactor), diagnostics), (&[0.5, 0.5, 0.5, 1.0][..], Vec::new()));
    assert_eq!(read(&format!("{obj}v 1")).diagnostics[0].place.line, 9);
}
