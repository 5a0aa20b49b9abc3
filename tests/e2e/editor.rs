//! The language server, and the commands that write files.
