//! Open Sound Control packets.

use rosc::{OscPacket, OscType};

/// The decoder recurses into bundles and arrays, so a packet with more than this many is not given to it.
const MOST_BUNDLES_AND_ARRAYS: usize = 256;

#[derive(Debug, PartialEq)]
pub struct OscMessage {
    /// The address without its first slash.
    pub name: String,
    /// The arguments as a user would type them, with spaces between.
    pub value: String,
}

/// The messages of a UDP packet, in order, or `None` if it is no OSC. A bundle's time is ignored.
pub fn decode_osc(packet: &[u8]) -> Option<Vec<OscMessage>> {
    let nested = packet.iter().filter(|&&byte| byte == b'[').count()
        + packet.windows(8).filter(|bytes| bytes == b"#bundle\0").count();
    let (_, packet) = (nested <= MOST_BUNDLES_AND_ARRAYS).then(|| rosc::decoder::decode_udp(packet))?.ok()?;
    let mut messages = Vec::new();
    collect(packet, &mut messages);
    Some(messages)
}

fn collect(packet: OscPacket, messages: &mut Vec<OscMessage>) {
    match packet {
        OscPacket::Bundle(bundle) => bundle.content.into_iter().for_each(|inner| collect(inner, messages)),
        OscPacket::Message(message) => {
            let name = message.addr.strip_prefix('/').unwrap_or_default().to_owned();
            messages.extend(words(&message.args).map(|value| OscMessage { name, value }));
        }
    }
}

/// `None` if an argument is of a type that no parameter takes.
fn words(arguments: &[OscType]) -> Option<String> {
    let word = |argument: &OscType| {
        Some(match argument {
            OscType::Int(number) => number.to_string(),
            OscType::Long(number) => number.to_string(),
            OscType::Float(number) => number.to_string(),
            OscType::Double(number) => number.to_string(),
            OscType::Bool(truth) => truth.to_string(),
            OscType::String(text) => text.clone(),
            OscType::Color(it) => format!("#{:02x}{:02x}{:02x}{:02x}", it.red, it.green, it.blue, it.alpha),
            OscType::Array(array) => words(&array.content)?,
            _ => return None,
        })
    };
    Some(arguments.iter().map(word).collect::<Option<Vec<_>>>()?.join(" "))
}
