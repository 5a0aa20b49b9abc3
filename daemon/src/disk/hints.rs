//! What a file event says about which queries.

use std::path::Path;

use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, Watcher, WatcherKind};
use reglow_graph::Query;

use super::Disk;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hint {
    /// A writer has finished, or the name now leads to something else.
    Ready,
    /// A writer has the file open.
    Writing,
    /// Worth a look, unless a writer has the file open.
    Touched,
}

impl Disk {
    pub(super) fn hints(&self, event: &Event) -> Vec<(Query, Hint)> {
        if event.need_rescan() {
            return self.start_over();
        }
        let paths = event.paths.iter().filter(|path| !self.own.has_path(path));
        paths.flat_map(|path| self.hints_at(event.kind, path)).collect()
    }

    /// For when events were lost: every folder is watched anew, and every file read.
    pub(super) fn start_over(&self) -> Vec<(Query, Hint)> {
        self.hints_at(EventKind::Other, Path::new(""))
    }

    fn hints_at(&self, kind: EventKind, path: &Path) -> Vec<(Query, Hint)> {
        // Only inotify tells when a writer closes a file. Elsewhere we read at once, and errors wait for quiet.
        let writing = if RecommendedWatcher::kind() == WatcherKind::Inotify { Hint::Writing } else { Hint::Ready };
        let (hint, moves_names) = match kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => (Hint::Ready, false),
            EventKind::Access(_) => return Vec::new(),
            EventKind::Create(CreateKind::File) if !path.is_symlink() => (writing, true),
            EventKind::Modify(ModifyKind::Metadata(_)) => (Hint::Touched, false),
            EventKind::Modify(ModifyKind::Name(_)) => (Hint::Ready, true),
            EventKind::Modify(_) => (writing, false),
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Any | EventKind::Other => (Hint::Ready, true),
        };
        let store = self.store.lock();
        let under = store.under(path);
        let name = path.file_name().and_then(|name| name.to_str()).filter(|name| !name.starts_with('.'));
        let mut listings = name.and(path.parent()).map(|folder| store.at(folder)).unwrap_or_default();
        drop(store);
        listings.retain(|query| matches!(query, Query::Listing(_)));
        for query in &listings {
            if let Some((_, touched)) = self.listings.lock().get_mut(query) {
                touched.extend(name.map(str::to_owned));
            }
        }
        if moves_names
            && under.iter().any(|(query, stops_here)| !stops_here || !query.is_about_file())
            && let Some(watches) = &self.watches
        {
            watches.lock().drop_under(path);
        }
        let direct = under.into_iter().filter_map(|(query, stops_here)| match stops_here && query.is_about_file() {
            true => Some((query, hint)),
            false if moves_names => Some((query, Hint::Ready)),
            false => (hint == Hint::Touched).then_some((query, hint)),
        });
        // What happens to a folder itself, or on the way to it, may have changed all that is in it.
        let direct = direct.inspect(|(query, _)| self.forget_listing(query));
        let listings = listings.into_iter().filter(|_| hint != Hint::Writing);
        direct.chain(listings.map(|query| (query, Hint::Ready))).collect()
    }
}
