//! Where an `#include` looks. The compiler and the language server both search this way.

use reglow_protocol::{FileName, Files};

use crate::library::{builtin_file, is_builtin};

/// The files that an include may mean, in the order to try them. `written` is its path with the opening `"` or `<`, and
/// `includer` the file that it stands in.
pub fn include_candidates(
    files: &dyn Files,
    includer: &FileName,
    written: &str,
    include_dirs: &[FileName],
) -> Vec<FileName> {
    let (is_quoted, path) = (written.starts_with('"'), written.get(1..).unwrap_or_default());
    let mut candidates = Vec::new();
    // The library's files find each other without the disk.
    if is_builtin(includer) {
        candidates.extend(is_quoted.then(|| includer.folder().join(path)));
    } else {
        let beside = is_quoted.then(|| includer.folder());
        candidates.extend(beside.iter().chain(include_dirs).map(|folder| files.resolve(folder, path)));
    }
    candidates.extend(path.starts_with("reglow").then(|| builtin_file(path)));
    candidates
}
