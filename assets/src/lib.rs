//! Decoders for images, models and volumes.
