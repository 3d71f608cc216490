//! Lets a plugin's own component on a creature survive stairs, saves, rewinds and reloads.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::content::Content;

/// The serialized form of a creature's registered components, by their registered names.
///
/// An entry whose plugin is absent is kept as it is, so a save loses nothing when it is opened without that plugin.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedComponents(BTreeMap<String, Value>);

impl SavedComponents {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Copy)]
struct Registration {
    name: &'static str,
    store: fn(&mut World, &str),
    restore: fn(&mut EntityWorldMut, &Value),
}

#[derive(Resource, Clone, Default)]
struct SavedComponentRegistry(Vec<Registration>);

pub trait SavedComponentAppExt {
    /// Saves the component `T` of each creature under `name`, and includes it in the game's hash.
    ///
    /// A stored value that no longer deserializes as `T` is not restored, so give new fields a serde default.
    fn register_saved_component<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;
}

impl SavedComponentAppExt for App {
    fn register_saved_component<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        let mut registry = self.world_mut().get_resource_or_init::<SavedComponentRegistry>();
        assert!(registry.0.iter().all(|entry| entry.name != name), "saved component `{name}` is registered twice");
        registry.0.push(Registration { name, store: store_component::<T>, restore: restore_component::<T> });
        self
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SavedComponentRegistry>();
}

fn store_component<T: Component + Serialize>(world: &mut World, name: &str) {
    for (component, mut saved) in world.query::<(Option<&T>, &mut SavedComponents)>().iter_mut(world) {
        let value = component.map(|component| serde_json::to_value(component).expect("a saved component is JSON data"));
        if saved.0.get(name) != value.as_ref() {
            match value {
                Some(value) => saved.0.insert(name.into(), value),
                None => saved.0.remove(name),
            };
        }
    }
}

fn restore_component<T: Component + DeserializeOwned>(entity: &mut EntityWorldMut, value: &Value) {
    if let Ok(component) = T::deserialize(value) {
        entity.insert(component);
    }
}

/// Copies the registered components of every creature into its [`SavedComponents`].
pub fn store_saved_components(world: &mut World) {
    for Registration { name, store, .. } in world.resource::<SavedComponentRegistry>().0.clone() {
        world.resource::<Content>().clone().with_string_ids(|| store(world, name));
    }
}

pub(super) fn restore_saved_components(world: &mut World, entity: Entity) {
    let (content, registry) = (world.resource::<Content>().clone(), world.resource::<SavedComponentRegistry>().clone());
    let mut entity = world.entity_mut(entity);
    let saved = entity.get::<SavedComponents>().cloned().unwrap_or_default();
    for Registration { name, restore, .. } in registry.0 {
        if let Some(value) = saved.0.get(name) {
            content.with_string_ids(|| restore(&mut entity, value));
        }
    }
}
