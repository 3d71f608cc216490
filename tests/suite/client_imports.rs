//! Checks that the files under `src/client` do not import each other in a cycle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    iter::Peekable,
    path::Path,
};

use walkdir::WalkDir;

/// Path segments relative to the crate root.
type ItemPath = Vec<String>;
/// The modules that each module refers to.
type ImportGraph = BTreeMap<ItemPath, BTreeSet<ItemPath>>;

#[derive(Default)]
struct ModulePaths {
    /// The paths in `use` declarations and in code, except re-exports of the module's descendants.
    references: Vec<ItemPath>,
    /// The target of each name that a `use` declaration binds.
    aliases: BTreeMap<String, ItemPath>,
}

/// Splits `source` into identifiers, `::` and single punctuation characters. Omits line comments.
fn tokenize(source: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for line in source.lines() {
        let mut rest = line.trim();
        while let Some(first) = rest.chars().next()
            && !rest.starts_with("//")
        {
            let word_length = rest.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(rest.len());
            let length = if rest.starts_with("::") { 2 } else { word_length.max(first.len_utf8()) };
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

/// Parses one path or `use` tree, and returns its paths with `prefix` prepended.
fn parse_paths<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>, mut prefix: ItemPath) -> Vec<ItemPath> {
    loop {
        match tokens.next() {
            Some("{") => {
                let mut paths = Vec::new();
                while tokens.next_if_eq(&"}").is_none() {
                    paths.extend(parse_paths(tokens, prefix.clone()));
                    while tokens.next_if(|&token| token != "," && token != "}").is_some() {}
                    tokens.next_if_eq(&",");
                }
                return paths;
            }
            Some("crate") => prefix.clear(),
            Some("super") => drop(prefix.pop()),
            Some("self") | None => {}
            Some(segment) => prefix.push(segment.into()),
        }
        if tokens.next_if_eq(&"::").is_none() {
            return vec![prefix];
        }
    }
}

fn parse_module(module: &ItemPath, source: &str, is_module: impl Fn(&ItemPath) -> bool) -> ModulePaths {
    let mut result = ModulePaths::default();
    let all_tokens = tokenize(source);
    for (index, pair) in all_tokens.windows(2).enumerate() {
        let is_child = is_module(&[module.clone(), vec![pair[0].into()]].concat());
        let preceding_tokens = &all_tokens[..index];
        let is_path_root = is_child || matches!(pair[0], "crate" | "super" | "self");
        if !is_path_root || pair[1] != "::" || preceding_tokens.ends_with(&["::"]) {
            continue;
        }
        for path in parse_paths(&mut all_tokens[index..].iter().copied().peekable(), module.clone()) {
            if preceding_tokens.ends_with(&["use"])
                && let Some(name) = path.last()
            {
                result.aliases.insert(name.clone(), path.clone());
            }
            if !(preceding_tokens.ends_with(&["pub", "use"]) && path.starts_with(module)) {
                result.references.push(path);
            }
        }
    }
    result
}

/// Returns the module that defines `path`, following re-exports. Returns `None` if it is not in `modules`.
fn find_defining_module(modules: &BTreeMap<ItemPath, ModulePaths>, path: &[String]) -> Option<ItemPath> {
    let length = (1..=path.len()).rfind(|&length| modules.contains_key(&path[..length]))?;
    match path.get(length).and_then(|name| modules[&path[..length]].aliases.get(name)) {
        Some(target) => find_defining_module(modules, target),
        None => Some(path[..length].to_vec()),
    }
}

/// `sources` maps file paths relative to `src` to their text.
fn build_import_graph(sources: &[(String, String)]) -> ImportGraph {
    let to_module = |file: &str| -> ItemPath {
        file.trim_end_matches(".rs").split(['/', '\\']).filter(|&segment| segment != "mod").map(String::from).collect()
    };
    let sources: BTreeMap<_, _> = sources.iter().map(|(file, source)| (to_module(file), source)).collect();
    let modules: BTreeMap<_, _> = sources
        .iter()
        .map(|(module, source)| (module.clone(), parse_module(module, source, |path| sources.contains_key(path))))
        .collect();
    let mut graph = ImportGraph::new();
    for (module, paths) in &modules {
        let targets = paths.references.iter().filter_map(|path| find_defining_module(&modules, path));
        graph.insert(module.clone(), targets.filter(|target| target != module).collect());
    }
    graph
}

/// Returns the names of the modules that can reach themselves in `graph`.
fn list_cyclic_modules(graph: &ImportGraph) -> Vec<String> {
    let is_cyclic = |module: &&ItemPath| {
        let mut visited = BTreeSet::new();
        let mut stack: Vec<_> = graph[*module].iter().collect();
        while let Some(next) = stack.pop() {
            if visited.insert(next) {
                stack.extend(&graph[next]);
            }
        }
        visited.contains(module)
    };
    graph.keys().filter(is_cyclic).map(|module| module.join("::")).collect()
}

#[test]
fn client_files_have_no_import_cycles() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let sources: Vec<_> = WalkDir::new(directory.join("client"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .map(|path| (path.strip_prefix(&directory).unwrap().display().to_string(), fs::read_to_string(&path).unwrap()))
        .collect();
    let graph = build_import_graph(&sources);
    assert!(graph.values().map(BTreeSet::len).sum::<usize>() > 100, "the parser found too few imports: {graph:?}");
    assert_eq!(list_cyclic_modules(&graph), Vec::<String>::new());
}

#[test]
fn cycle_detection_follows_reexports_and_inline_paths() {
    for (second_source, expected_modules) in [
        ("use super::Shared; // super::first::First", &[][..]),
        ("use crate::{grid::Grid, client::{Shared, First}};", &["client::first", "client::second"]),
        ("fn run() { super::first::run() }", &["client::first", "client::second"]),
    ] {
        let sources = [
            ("client/mod.rs", "mod first; mod second; pub use first::First; pub struct Shared;"),
            ("client/first.rs", "use super::{Shared, second::{self, Second}};"),
            ("client/second.rs", second_source),
        ];
        let graph = build_import_graph(&sources.map(|(file, source)| (file.into(), source.into())));
        assert_eq!(list_cyclic_modules(&graph), expected_modules, "{second_source}");
    }
}
