//! The tree that nodes' names and parents describe.

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Fault, Names, Node, Shared, Spanned, unknown};

/// A node's place in depth-first order.
#[derive(Clone, Copy, Debug)]
pub struct Branch<'a> {
    pub node: &'a Shared<Node>,
    /// An earlier branch.
    pub parent: Option<usize>,
    /// The first branch after this one's descendants.
    end: usize,
}

#[derive(Clone, Debug)]
pub struct Hierarchy<'a> {
    /// A parent, then its children in file order.
    pub branches: Vec<Branch<'a>>,
    named: FxHashMap<&'a str, usize>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(nodes: &'a [Shared<Node>]) -> Result<Self, Fault> {
        let parents = parents(nodes)?;
        let mut children = vec![Vec::new(); nodes.len()];
        let mut waiting = Vec::new();
        for (index, parent) in parents.iter().enumerate().rev() {
            match *parent {
                Some(parent) => children[parent].push(index),
                None => waiting.push((index, None)),
            }
        }
        let mut branches = Vec::new();
        let mut reached = vec![false; nodes.len()];
        while let Some((index, parent)) = waiting.pop() {
            reached[index] = true;
            waiting.extend(children[index].iter().map(|&child| (child, Some(branches.len()))));
            branches.push(Branch { node: &nodes[index], parent, end: branches.len() + 1 });
        }
        if let Some(lost) = reached.iter().position(|&reached| !reached) {
            return Err(cycle(nodes, &parents, lost));
        }
        for index in (0..branches.len()).rev() {
            if let Branch { parent: Some(parent), end, .. } = branches[index] {
                branches[parent].end = branches[parent].end.max(end);
            }
        }
        let named = branches.iter().enumerate();
        let named = named.filter_map(|(index, branch)| Some((branch.node.name.as_ref()?.as_str(), index))).collect();
        Ok(Self { branches, named })
    }

    /// The branches that a pass's `nodes` names, with their descendants, in rising order.
    pub fn select(&self, names: &Names) -> Result<Vec<usize>, Fault> {
        if names.as_slice().iter().any(|name| name.value == "all") {
            return Ok((0..self.branches.len()).collect());
        }
        let roots = names.as_slice().iter().map(|name| {
            let known = self.branches.iter().map(|branch| branch.node);
            self.named.get(name.as_str()).copied().ok_or_else(|| unknown_node(name, known))
        });
        let mut roots = roots.collect::<Result<Vec<_>, _>>()?;
        roots.sort_unstable();
        let mut selected = Vec::new();
        for root in roots {
            selected.extend(root.max(selected.last().map_or(0, |last| last + 1))..self.branches[root].end);
        }
        Ok(selected)
    }
}

fn unknown_node<'a>(name: &Spanned<String>, nodes: impl Iterator<Item = &'a Shared<Node>>) -> Fault {
    name.span.fault(unknown("node", name, nodes.filter_map(|node| Some(node.name.as_ref()?.as_str()))))
}

fn parents(nodes: &[Shared<Node>]) -> Result<Vec<Option<usize>>, Fault> {
    let mut named = FxHashMap::with_capacity_and_hasher(nodes.len(), FxBuildHasher);
    for (index, node) in nodes.iter().enumerate() {
        if let Some(name) = &node.name
            && named.insert(name.as_str(), index).is_some()
        {
            return Err(name.span.fault(format!("an earlier node is also called `{}`", name.value)));
        }
    }
    let find =
        |name: &Spanned<String>| named.get(name.as_str()).copied().ok_or_else(|| unknown_node(name, nodes.iter()));
    nodes.iter().map(|node| node.parent.as_ref().map(find).transpose()).collect()
}

/// Describes the cycle that the parents of `lost` run into.
fn cycle(nodes: &[Shared<Node>], parents: &[Option<usize>], lost: usize) -> Fault {
    let ancestors = |from| std::iter::successors(Some(from), |&index: &usize| parents[index]);
    let inside = ancestors(lost).nth(nodes.len()).unwrap_or(lost);
    let members = ancestors(inside).skip(1).take_while(|&index| index != inside).chain([inside]);
    let first = members.min().unwrap_or(inside);
    let others = ancestors(first).skip(1).take_while(|&index| index != first);
    let chain = [first].into_iter().chain(others).chain([first]);
    let names: Vec<_> = chain.filter_map(|index| Some(nodes[index].name.as_ref()?.as_str())).collect();
    let span = nodes[first].parent.as_ref().map_or(nodes[first].span, |parent| parent.span);
    span.fault(format!("these parents form a cycle: {}", names.join(" → ")))
}
