use glam::Vec3;
use reglow_config::{Effect, Hierarchy, Mesh, Project, schema};
use reglow_protocol::{BlendFactor, Compare, PipelineState, Semantic, State, StencilOperation};

use crate::parse;

fn state(text: &str, defaults: u8) -> State {
    let effect = parse::<Effect>(&format!("shader = 'a.wgsl'\nstate = {text}")).unwrap().value;
    effect.state.unwrap().resolve(PipelineState::from_byte(defaults))
}

#[test]
fn the_switches_make_one_byte() {
    for (text, defaults, byte) in [
        ("14", 0, 14),
        ("11", 14, 11),
        ("{}", 14, 14),
        ("{}", 0, 0),
        ("{ blend = true }", 14, 11),
        ("{ blend = true }", 0, 1),
        ("{ blend = true, depth_write = true }", 14, 15),
        ("{ depth_test = false }", 14, 8),
        ("{ depth_test = 'greater' }", 0, 6),
        ("{ depth_write = true }", 0, 6),
        ("{ depth_write = false, cull = false }", 14, 2),
    ] {
        assert_eq!(state(text, defaults).pipeline.byte(), byte, "{text}");
    }
}

#[test]
fn the_long_forms_fill_in_what_they_leave_out() {
    let text = "{ blend.color = { dst_factor = 'one' }, color_mask = 'ra', scissor = [1, 2, 3, 4], \
        stencil = { compare = 'equal', reference = 3, back.pass_op = 'invert' } }";
    let State { pipeline, stencil_reference, scissor, .. } = state(text, 14);
    let (blend, stencil) = (pipeline.blend.unwrap(), pipeline.stencil.unwrap());
    assert_eq!((blend.alpha.src_factor, blend.alpha.dst_factor), (BlendFactor::One, BlendFactor::One));
    assert_eq!((pipeline.color_mask, scissor), ([true, false, false, true], Some([1, 2, 3, 4])));
    assert_eq!((stencil.back.compare, stencil_reference, stencil.write_mask), (Compare::Equal, 3, 255));
    assert_eq!((stencil.front.pass_op, stencil.back.pass_op), (StencilOperation::Keep, StencilOperation::Invert));
}

#[test]
fn a_node_scales_then_turns_about_z_y_x_then_moves() {
    for (keys, expected) in [
        ("rotation = [90, 90, 0]", Vec3::Y),
        ("rotation = [0, 90, 90]", Vec3::Y),
        ("rotation = [0, 0, 2, 2]", Vec3::Y),
        ("rotation = [0, 0, 90]\nscale = [2, 5, 5]\ntranslation = [1, 0, 0]", Vec3::new(1.0, 2.0, 0.0)),
    ] {
        let project = parse::<Project>(&format!("[[node]]\n{keys}")).unwrap().value;
        assert!(project.node[0].transform().transform_point3(Vec3::X).abs_diff_eq(expected, 1e-5), "{keys}");
    }
}

#[test]
fn nodes_go_depth_first_and_passes_take_descendants() {
    let text = "node = [{ name = 'c', parent = 'b' }, { name = 'a' }, { name = 'e' }, { name = 'b', parent = 'a' }, \
        { name = 'd', parent = 'a' }]\npass = [{ nodes = ['e', 'c', 'b'] }, { nodes = 'a' }, { nodes = 'all' }]";
    let project = parse::<Project>(text).unwrap().value;
    let hierarchy = Hierarchy::new(&project.node).unwrap();
    let name = |index: usize| hierarchy.branches[index].node.name.as_ref().unwrap().as_str();
    let selected = project.pass.iter().map(|pass| hierarchy.select(pass.nodes.as_ref().unwrap()).unwrap());
    let names: Vec<String> = selected.map(|indices| indices.into_iter().map(name).collect()).collect();
    assert_eq!(names, ["bce", "abcd", "abcde"]);
}

#[test]
fn a_chain_of_ten_thousand_nodes_needs_no_stack() {
    let nodes = (1..10_000).map(|index| format!("[[node]]\nname = 'n{index}'\nparent = 'n{}'\n", index - 1));
    let project = parse::<Project>(&(nodes.rev().collect::<String>() + "[[node]]\nname = 'n0'")).unwrap().value;
    assert_eq!(Hierarchy::new(&project.node).unwrap().branches[9_999].parent, Some(9_998));
}

#[test]
fn parameters_are_flattened() {
    let text = "[params]\nm = [[1, 2], [3, 4]]\ngain = { value = 1, max = 2 }\nrange = { min = 3, max = 4 }\n\
        lamps = [{ on = true }, { value = 5, place.x = 6 }]";
    let params = parse::<Project>(text).unwrap().value.params.0;
    let flat: Vec<_> = params.iter().map(|(name, param)| format!("{name}={:?}", param.resolve().value)).collect();
    let expected = "gain=[1.0] lamps[0].on=[1.0] lamps[1].place.x=[6.0] lamps[1].value=[5.0] m=[1.0, 2.0, 3.0, 4.0] \
        range.max=[4.0] range.min=[3.0]";
    assert_eq!(flat.join(" "), expected);
    assert_eq!((params["gain"].max, params["lamps[0].on"].is_bool), (Some(2.0), true));
}

#[test]
fn defines_keep_their_type_and_attributes_their_set() {
    let text = "shader = 'a.frag'\ndefines = { A = 4, B = 4.0, C = 'vec2(1)' }\n\
        attributes = { uv1 = 'second', normal_morph_2 = 'bent' }";
    let effect = parse::<Effect>(text).unwrap().value;
    assert_eq!(effect.macros().map(|(_, code)| code).collect::<Vec<_>>(), ["4", "4.0", "vec2(1)"]);
    let renamed = [("second".into(), Semantic::TexCoord(1)), ("bent".into(), Semantic::NormalMorph(2))];
    assert_eq!(effect.renamed().collect::<Vec<_>>(), renamed);
}

#[test]
fn schemas_describe_every_key_and_refuse_others() {
    for (schema, required) in [(schema::<Project>(), 0), (schema::<Effect>(), 0), (schema::<Mesh>(), 1)] {
        assert_eq!(schema["required"].as_array().map_or(0, Vec::len), required);
        let named = schema["definitions"].as_object().into_iter().flat_map(|all| all.values());
        for table in named.chain([&schema]).filter(|table| table["properties"].is_object()) {
            assert_eq!(table["additionalProperties"], false);
            for (key, property) in table["properties"].as_object().unwrap() {
                assert!(property["description"].as_str().is_some_and(|text| !text.is_empty()), "{key}");
            }
        }
    }
    let volume = &schema::<Project>()["definitions"]["Volume"]["properties"];
    assert_eq!((&volume["type"]["enum"][0], &volume["size"]["items"]["maximum"]), (&"u8".into(), &16_384.into()));
}
