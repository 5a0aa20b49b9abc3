//! Watcher, dependency graph, importers and server.
