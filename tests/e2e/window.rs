//! The window and its panel.
