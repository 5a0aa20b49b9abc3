//! The names of screenshots and recordings.

/// Names for a new file, by the date and time. Each is for when those before it are taken.
pub fn fresh_names(extension: &str) -> impl Iterator<Item = String> {
    let stem = jiff::Zoned::now().strftime("reglow-%Y%m%d-%H%M%S").to_string();
    (1_u32..).map(
        move |count| if count == 1 { format!("{stem}.{extension}") } else { format!("{stem}-{count}.{extension}") },
    )
}
