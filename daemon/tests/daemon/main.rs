//! The graph, the watcher and the server, each through its public interface.

mod graph;
mod live;
mod serving;
mod toy;
mod watching;
