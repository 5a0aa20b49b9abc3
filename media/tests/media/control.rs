use reglow_media::control::{MidiEvent, decode_osc};
use reglow_protocol::MidiControl;

pub const GAIN: &[u8] = b"/gain\0\0\0,fiT\0\0\0\0\x3d\xcc\xcc\xcd\0\0\0\x07";

pub fn bundle(packets: &[&[u8]]) -> Vec<u8> {
    let elements = packets.iter().flat_map(|packet| [&(packet.len() as u32).to_be_bytes()[..], packet].concat());
    b"#bundle\0\0\0\0\0\0\0\0\x01".iter().copied().chain(elements).collect()
}

#[test]
fn osc_arguments_become_the_words_of_a_value() {
    let packet = bundle(&[GAIN, &bundle(&[b"/fox:tint\0\0\0,s\0\0#ff8000\0", b"/blob\0\0\0,b\0\0\0\0\0\0"])]);
    let messages =
        Vec::from_iter(decode_osc(&packet).unwrap().into_iter().map(|it| format!("{} {}", it.name, it.value)));
    assert_eq!(messages, ["gain 0.1 7 true", "fox:tint #ff8000"]);
    assert_eq!(decode_osc(b"no OSC at all"), None);
    assert_eq!(decode_osc(&(0..3000).fold(GAIN.to_vec(), |inner, _| bundle(&[&inner]))), None);
}

#[test]
fn midi_controllers_and_keys_have_levels() {
    let event = |channel, control, level| Some(MidiEvent { channel, control, level });
    assert_eq!(MidiEvent::decode(&[0xb2, 21, 127]), event(3, MidiControl::Controller(21), 1.0));
    assert_eq!(MidiEvent::decode(&[0x80, 60, 64]), event(1, MidiControl::Note(60), 0.0));
    assert_eq!(MidiEvent::decode(&[0xf8]), None);
}
