//! The shortcuts, and the keys as JavaScript numbers them.

use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use super::action::Action::{self, Overlay, Scene, Window};
use super::action::MediaAction::*;
use super::action::OverlayAction::*;
use super::action::SceneAction::*;
use super::action::WindowAction::*;
use super::inspect::look::Channel::{Alpha, Blue, Color, Green, Red};

/// What `?` shows: sections of keys and their meanings.
pub const HELP: [(&str, &[(&str, &str)]); 4] = [
    (
        "Window",
        &[
            ("Tab", "Panel"),
            ("E", "Errors and warnings"),
            (if cfg!(target_os = "macos") { "Cmd S" } else { "Ctrl S" }, "Save the values"),
            ("S", "Screenshot"),
            ("T", "Always on top"),
            ("F11", "Full screen"),
            ("[ ]", "Render scale"),
        ],
    ),
    (
        "Time",
        &[
            ("Space P", "Pause"),
            (".", "One frame on"),
            ("← →", "A second back, on"),
            ("↓ ↑", "Slower, faster"),
            ("R", "Restart"),
            ("A", "Loop: its start, end, off"),
            ("W", "Record the loop"),
            ("M", "Mute"),
        ],
    ),
    (
        "Camera",
        &[
            ("Drag", "Orbit"),
            ("Shift Drag", "Pan"),
            ("Wheel", "Zoom"),
            ("F", "Frame all"),
            ("H", "The project's camera"),
            ("C", "The models' cameras"),
            ("K", "Keep it in the project"),
        ],
    ),
    (
        "Look inside",
        &[
            ("X", "Pin a pixel, and trace it"),
            ("L", "Paint the loop turns"),
            ("O", "Paint where NaNs arise"),
            ("V", "Targets and textures"),
            ("1…4 0", "R, G, B, A; colour"),
            ("I", "Value under the pointer"),
            ("Z", "Zoom to pixels"),
            ("N", "NaN and infinity"),
            ("D", "Before the last edit"),
        ],
    ),
];

/// A scene that reads the keyboard gets the keys that one plays with, unless Alt is held.
pub fn shortcut(event: &KeyEvent, modifiers: ModifiersState, scene_reads_keys: bool) -> Option<Action> {
    let is_command = modifiers.control_key() || modifiers.super_key();
    let action = match (code(event), event.logical_key.as_ref()) {
        (_, Key::Character("?")) | (Some(112), _) => Overlay(Help),
        (Some(b'S'), _) if is_command => Scene(SaveValues),
        (Some(b'Q' | b'W'), _) if is_command => Window(Close),
        _ if is_command => return None,
        (Some(9), _) if !modifiers.alt_key() => Overlay(Panel),
        (Some(27), _) => Overlay(Dismiss),
        (Some(122), _) => Window(FullScreen),
        (Some(13), _) if modifiers.alt_key() => Window(FullScreen),
        _ if scene_reads_keys && !modifiers.alt_key() => return None,
        (_, Key::Character(".")) => Scene(Step),
        (code, _) => plain(code?)?,
    };
    (!event.repeat || matches!(action, Scene(Step | Skip(_)))).then_some(action)
}

fn plain(code: u8) -> Option<Action> {
    Some(match code {
        b'E' => Overlay(Problems),
        b'S' => Window(Screenshot),
        b'T' => Window(OnTop),
        b' ' | b'P' => Scene(Pause),
        190 => Scene(Step),
        37 => Scene(Skip(-1.0)),
        38 => Scene(Hasten(2.0)),
        39 => Scene(Skip(1.0)),
        40 => Scene(Hasten(0.5)),
        b'R' => Scene(Restart),
        b'A' => Scene(Media(MarkLoop)),
        b'W' => Scene(Media(Record)),
        b'M' => Scene(Media(Mute)),
        b'K' => Scene(Media(SaveCamera)),
        b'F' => Scene(FrameAll),
        b'H' => Scene(ProjectCamera),
        b'C' => Scene(NextCamera),
        b'V' => Scene(NextSubject),
        b'0'..=b'4' => Scene(Channel([Color, Red, Green, Blue, Alpha][usize::from(code - b'0')])),
        b'I' => Scene(Probe),
        b'N' => Scene(MarkInvalid),
        b'Z' => Scene(Zoom),
        219 => Scene(Rescale(0.5)),
        221 => Scene(Rescale(2.0)),
        b'X' => Scene(Pin),
        b'L' => Scene(PaintTurns),
        b'O' => Scene(PaintFaults),
        b'D' => Scene(Split),
        _ => return None,
    })
}

/// A browser's `keyCode`: a Latin letter goes by the layout, and any other key by its place.
pub fn code(event: &KeyEvent) -> Option<u8> {
    use KeyCode::*;
    #[rustfmt::skip]
    const RUNS: &[(u8, &[KeyCode])] = &[
        (8, &[Backspace, Tab]), (13, &[Enter]), (13, &[NumpadEnter]), (27, &[Escape]),
        (16, &[ShiftLeft, ControlLeft, AltLeft, Pause, CapsLock]), (16, &[ShiftRight, ControlRight, AltRight]),
        (32, &[Space, PageUp, PageDown, End, Home, ArrowLeft, ArrowUp, ArrowRight, ArrowDown]), (45, &[Insert, Delete]),
        (48, &[Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]),
        (65, &[KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM]),
        (78, &[KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ]),
        (91, &[SuperLeft, SuperRight, ContextMenu]),
        (96, &[Numpad0, Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7, Numpad8, Numpad9]),
        (106, &[NumpadMultiply, NumpadAdd, NumpadComma, NumpadSubtract, NumpadDecimal, NumpadDivide]),
        (112, &[F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12]), (144, &[NumLock, ScrollLock]),
        (186, &[Semicolon, Equal, Comma, Minus, Period, Slash, Backquote]),
        (219, &[BracketLeft, Backslash, BracketRight, Quote]),
    ];
    if let Key::Character(text) = event.key_without_modifiers()
        && let [letter @ (b'a'..=b'z' | b'A'..=b'Z')] = text.as_bytes()
    {
        return Some(letter.to_ascii_uppercase());
    }
    let PhysicalKey::Code(key) = event.physical_key else { return None };
    RUNS.iter().find_map(|(first, keys)| Some(first + keys.iter().position(|other| *other == key)? as u8))
}
