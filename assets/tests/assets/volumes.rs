use half::f16;
use reglow_assets::{Volume, volume_box};
use reglow_protocol::{Sample, Voxel};

use crate::{file, pixels};

fn levels(voxel: Voxel, big_endian: bool, range: Option<[f64; 2]>, bytes: &[u8]) -> Vec<f32> {
    let volume = Volume { size: [1, 2, 2], voxel, big_endian, range };
    let image = volume.decode(&file("v.raw", bytes), &|_| {}).unwrap();
    assert_eq!(image.bands.len(), 2, "no band spans two slices");
    match image.sample {
        Sample::U8 => pixels(&image).iter().map(|&level| f32::from(level) / 255.0).collect(),
        _ => pixels(&image).as_chunks().0.iter().map(|&level| f32::from(u16::from_le_bytes(level)) / 65535.0).collect(),
    }
}

#[test]
fn every_type_is_mapped_from_its_own_range_in_either_byte_order() {
    for (voxel, bytes) in [
        (Voxel::U8, vec![10, 20, 30, 60]),
        (Voxel::I8, bytemuck::bytes_of(&[-10i8, 0, 10, 40]).to_vec()),
        (Voxel::U16, bytemuck::bytes_of(&[1000u16, 2000, 3000, 6000]).to_vec()),
        (Voxel::I16, bytemuck::bytes_of(&[-1000i16, 0, 1000, 4000]).to_vec()),
        (Voxel::F16, bytemuck::bytes_of(&[-1.0, 0.0, 1.0, 4.0].map(f16::from_f32)).to_vec()),
        (Voxel::F32, bytemuck::bytes_of(&[-1e9f32, 0.0, 1e9, 4e9]).to_vec()),
    ] {
        assert_eq!(levels(voxel, false, None, &bytes), [0.0, 0.2, 0.4, 1.0], "{voxel:?}");
        let swapped: Vec<_> = bytes.chunks(bytes.len() / 4).flat_map(|voxel| voxel.iter().rev().copied()).collect();
        assert_eq!(levels(voxel, true, None, &swapped), [0.0, 0.2, 0.4, 1.0], "{voxel:?}");
    }
}

#[test]
fn ranges_clamp_and_odd_values_do_no_harm() {
    assert_eq!(levels(Voxel::U8, false, Some([10.0, 20.0]), &[0, 12, 20, 255]), [0.0, 0.2, 1.0, 1.0]);
    assert_eq!(levels(Voxel::U8, false, Some([20.0, 10.0]), &[0, 12, 20, 255]), [1.0, 0.8, 0.0, 0.0]);
    assert!(levels(Voxel::U8, false, Some([0.0, 4000.0]), &[0, 1, 2, 3]).is_sorted_by(|a, b| a < b));
    assert_eq!(levels(Voxel::U8, false, None, &[7; 4]), [1.0; 4]);
    assert_eq!(levels(Voxel::U8, false, None, &[0; 4]), [0.0; 4]);
    let odd = [f32::NAN, f32::INFINITY, 1.0, 2.0];
    assert_eq!(levels(Voxel::F32, false, None, bytemuck::bytes_of(&odd)), [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn a_wrong_size_is_explained() {
    for (size, causes) in
        [([8, 8, 8], ["1024", "500"]), ([8, 0, 8], ["8×0×8", "empty"]), ([9000; 3], ["limit", "2 GiB"])]
    {
        let volume = Volume { size, voxel: Voxel::U16, big_endian: false, range: None };
        let error = volume.decode(&file("v.raw", [0; 500]), &|_| {}).unwrap_err();
        assert_eq!(error.place.file.as_str(), "v.raw");
        assert!(causes.iter().all(|cause| error.message.contains(cause)), "{}", error.message);
    }
}

#[test]
fn the_longest_side_of_the_box_is_one() {
    let model = volume_box([32, 32, 16], [2.0, 1.0, 1.0]);
    let bounds = model.meshes[0].primitives[0].bounds;
    assert_eq!(bounds.min, -bounds.max);
    assert_eq!((bounds.max * 2.0 * model.nodes[0].transform.scale).to_array(), [1.0, 0.5, 0.25]);
}
