//! Selects the packs to load: those enabled in the data directory, or those listed in a save.

use std::{fs, path::PathBuf};

use super::DataDirectory;
use crate::content::{Content, Diagnostics, Packs};

/// An enabled pack that is excluded because it fails to load.
#[derive(Clone, Debug)]
pub struct BrokenPack {
    pub name: String,
    pub diagnostics: Diagnostics,
}

impl DataDirectory {
    /// Returns the directory of the packs that can be enabled from the title screen.
    pub fn get_packs_directory(&self) -> PathBuf {
        self.root.join("packs")
    }

    /// Returns the names of the packs in the packs directory, in load order.
    pub fn list_packs(&self) -> Vec<String> {
        let entries = fs::read_dir(self.get_packs_directory()).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries
            .filter(|entry| entry.path().is_dir())
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| !name.starts_with('.'))
            .collect();
        names.sort();
        names
    }

    /// Returns the installed packs that are in `enabled_names`, followed by the overlays of `cli_packs`.
    pub fn select_packs(&self, cli_packs: &Packs, enabled_names: &[String]) -> Packs {
        let names = self.list_packs().into_iter().filter(|name| enabled_names.contains(name));
        let paths = names.map(|name| self.get_packs_directory().join(name));
        Packs { base: cli_packs.base.clone(), overlays: paths.chain(cli_packs.overlays.iter().cloned()).collect() }
    }

    /// Loads `cli_packs` and each pack of `enabled_names` that loads, so that a broken pack disables no other.
    pub fn load_content(
        &self,
        cli_packs: &Packs,
        enabled_names: &[String],
    ) -> Result<(Content, Vec<BrokenPack>), Diagnostics> {
        let load = |names: &[String]| self.select_packs(cli_packs, names).load_content();
        let mut selected_names: Vec<_> =
            self.list_packs().into_iter().filter(|name| enabled_names.contains(name)).collect();
        let (mut result, mut excluded_names) = (load(&selected_names), Vec::new());
        // A diagnostic may be located in a different pack from its cause, so try excluding each pack in turn.
        while result.is_err() && !selected_names.is_empty() {
            let trials = (0..selected_names.len())
                .rev()
                .map(|index| (index, load(&[&selected_names[..index], &selected_names[index + 1..]].concat())));
            let (index, best_result) = trials
                .min_by_key(|(_, trial)| trial.as_ref().err().map_or(0, |diagnostics| diagnostics.0.len()))
                .expect("`selected_names` is not empty");
            excluded_names.push(selected_names.remove(index));
            result = best_result;
        }
        // Early diagnostics mask later ones, so the loop above may have excluded a valid pack.
        let (mut content, mut broken_packs) = (result?, Vec::new());
        excluded_names.sort();
        for name in excluded_names {
            selected_names.push(name.clone());
            match load(&selected_names) {
                Ok(extended_content) => content = extended_content,
                Err(diagnostics) => {
                    selected_names.pop();
                    broken_packs.push(BrokenPack { name, diagnostics });
                }
            }
        }
        Ok((content, broken_packs))
    }

    /// Resolves the pack `names` of a save, first in `cli_packs` and then in the data directory. A name that is in
    /// neither is skipped.
    pub fn find_saved_packs(&self, cli_packs: &Packs, names: &[String]) -> Packs {
        let mut candidates = cli_packs.overlays.clone();
        candidates.extend(self.list_packs().into_iter().map(|name| self.get_packs_directory().join(name)));
        let found_paths =
            names.iter().filter_map(|name| candidates.extract_if(.., |path| Packs::get_name(path) == *name).next());
        Packs { base: cli_packs.base.clone(), overlays: found_paths.collect() }
    }
}
